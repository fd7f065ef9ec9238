export const activeAgents = {
  operations: {
    empty: "No agents yet",
    emptyDetail: "Crews' members appear here, and the workers and chats of the last 24 hours.",
    filter: "Status",
    view: "View",
    inCrew: "Crew: {{name}}",
    onMission: "Mission: {{goal}}",
    views: { grid: "Grid", outputs: "Outputs" },
    states: { all: "All", online: "Online", offline: "Offline", error: "Error", unknown: "Unknown" },
    orchestrator: "Orchestrator",
  },
} as const;
