export const logs = {
  logs: {
    file: "Log",
    files: { agent: "Turns", gateway: "Gateway", errors: "Errors" },
    filter: "Filter lines",
    serious: "Warnings and errors only",
    pause: "Pause",
    resume: "Resume",
    empty: "Hermes has written nothing here yet.",
  },
} as const;
