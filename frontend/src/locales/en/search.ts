export const search = {
  search: {
    title: "Search messages",
    messages: "Messages",
    scope: "Where",
    here: "This session",
    everywhere: "All sessions",
    found: "There are results.",
    none: "No message has that in it.",
  },
} as const;
