export const rooms = {
  rooms: {
    title: "Agents in this chat",
    several: "Several agents…",
    change: "Change…",
    end: "Back to one agent",
    about:
      "Choose 2 to {{limit}}. Each answers when you or another agent mentions it with @. A message that mentions nobody goes to whoever answered last.",
    mention: "Mention {{name}}",
    mentions: "Agents and files",
    placeholder: "Mention an agent with @, or everyone with @all",
    mentionedBy: "mentioned by {{name}}",
    stopped: "Stopped after {{limit}} turns from one message",
    stoppedDetail: "To go on, mention {{names}}.",
  },
};
