export const dashboard = {
  dashboard: {
    active: "Active chats",
    activeDetail: "In the last 24 hours; turns under way: {{count}}",
    gateway: "Gateway",
    activity: "Recent activity",
    all: "See all",
    skills: "Installed skills",
  },
} as const;
