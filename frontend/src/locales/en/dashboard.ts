export const dashboard = {
  dashboard: {
    active: "Active chats",
    activeDetail: "In the last 24 hours; turns under way: {{count}}",
    tokensToday: "Tokens today",
    costToday: "Cost today",
    overDays: "{{figure}} in 14 days",
    gateway: "Gateway",
    context: "Context window use in the last 24 hours",
    totals: "All time",
    activity: "Recent activity",
    all: "See all",
    skills: "Installed skills",
  },
} as const;
