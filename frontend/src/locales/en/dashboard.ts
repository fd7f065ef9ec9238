export const dashboard = {
  dashboard: {
    active: "Active sessions",
    activeDetail: "In the last 24 hours; turns under way: {{count}}",
    tokensToday: "Tokens today",
    costToday: "Cost today",
    overDays: "{{figure}} in 14 days",
    gateway: "Gateway",
    context: "Context window use in the last 24 hours",
    totals: "All time",
    activity: "Recent activity",
    sessions: "Recent sessions",
    all: "See all",
    launch: "Start",
    skills: "Installed skills",
  },
} as const;
