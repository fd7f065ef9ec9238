// Which of the shell's panels and overlays are open in this window.

import { createStore } from "~/lib/store";

export const overlay = createStore<"palette" | "shortcuts" | "startWork" | undefined>(undefined);
export const isFocusMode = createStore(false);
export const isSideChatOpen = createStore(false);
export const isTerminalOpen = createStore(false);
