export const activeAgents = {
  operations: {
    states: {
      all: "All",
      working: "Working",
      failed: "Failed",
      interrupted: "Interrupted",
      finished: "Finished",
      stopped: "Stopped",
      idle: "Idle",
    },
    noneRunning: "Nothing is running.",
    moreRunning: "And {{number}} more",
    empty: "No agents yet",
    emptyDetail: "Crews' members appear here, and the workers and chats of the last 24 hours.",
    filter: "Status",
    view: "View",
    inCrew: "Crew: {{name}}",
    onMission: "Mission: {{goal}}",
    views: { grid: "Grid", outputs: "Outputs" },
    orchestrator: "Orchestrator",
  },
} as const;
