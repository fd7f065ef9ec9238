export const search = {
  search: {
    title: "Search messages",
    messages: "Messages",
    scope: "Where",
    here: "This chat",
    everywhere: "All chats",
    found: "There are results.",
    none: "No message matches.",
  },
} as const;
