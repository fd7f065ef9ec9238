// What the shell shows around a screen, in this window.

import { createStore } from "~/lib/store";

export const overlay = createStore<"palette" | "shortcuts" | undefined>(undefined);
export const isFocused = createStore(false);
export const hasSideChat = createStore(false);
export const hasTerminal = createStore(false);
