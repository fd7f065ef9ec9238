export const terminal = {
  terminal: {
    folder: "Where new terminals start",
    chatFolder: "This chat's folder",
    "new": "Open a terminal",
    newTab: "New terminal",
    numbered: "Terminal {{number}}",
    close: "Close this terminal?",
    closeNamed: "Close {{name}}",
    closeEffect: "What runs in it is ended.",
    empty: "No terminal is open",
    emptyDetail: "A terminal is a shell on Studio's machine. It goes on when you leave the page.",
    hide: "Hide the terminal",
    notOpened: "No terminal was opened",
    reattaching: "Reattaching…",
  },
} as const;
