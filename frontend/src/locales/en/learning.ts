export const learning = {
  learning: {
    switch: "Review what the agent learns",
    switchDetail: "The agent's own changes to its memory and skills wait here until you accept them.",
    notSwitched: "The setting was not changed",
    waiting: "Changes that wait for review",
    empty: "No change waits for review",
    emptyDetail:
      "While review is on, each change is listed here with its diff, and with the results of the suites that run on changes.",
    stores: {
      memory: "Memory",
      skills: "Skills",
    },
    profile: "Profile {{name}}",
    trials: "Suites with this change",
    noTrials: "No suite has tried it. A suite does so if it is set to run when memory, a skill or a persona changes.",
    obstacle: "Hermes could not make this change in a copy",
    noFiles: "It changed no file in the copy.",
    accept: "Accept",
    accepted: "The change is made",
    reject: "Reject",
    rejectTitle: "Reject this change",
    rejectEffect: "The change is dropped. The agent's memory and skills stay as they are.",
  },
} as const;
