export const work = {
  work: {
    start: "Start work",
    submit: "Start",
    task: "Task",
    placeholder: "What should be done?",
    noTask: "Say what should be done.",
    who: "Who does it",
    nobody: "Choose who does it",
    agent: "Agent",
    crew: "Crew",
    makeCrew: "Make a crew",
    doers: { agent: "An agent", crew: "A crew", plan: "Plan it for me" },
    effects: {
      agent: "This makes a card on the board, and the agent starts on it now.",
      crew: "This starts a crew run, in which the crew's members share the task.",
      plan: "This starts a mission. An orchestrator splits the task into steps, and agents carry them out.",
    },
    mission: "Mission",
    crewRun: "Crew run",
    noRuns: "No missions or crew runs yet",
    noRunsDetail: "Choose “Start work”, and give the task to a crew or have it planned for you.",
  },
} as const;
