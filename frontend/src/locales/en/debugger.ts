export const sessionDebugger = {
  debugger: {
    title: "Debugger",
    open: "Open in the debugger",
    toChat: "Back to the chat",
    waterfall: "Turns",
    standing: "At this point",
    event: "Event",
    pendingTools: "Running tools",
    pendingApprovals: "Waiting approvals",
    usage: "Used so far",
    none: "none",
    sent: "What was sent to the backend",
  },
} as const;
