// Every keyboard shortcut. "Ctrl" is also the command key.

import { useEffect, useEffectEvent } from "react";

export const SHORTCUTS = {
  anywhere: {
    palette: ["Ctrl+K"],
    settings: ["Ctrl+,"],
    sidebar: ["Ctrl+B"],
    focus: ["Ctrl+."],
    toChat: ["Ctrl+Shift+L"],
    sideChat: ["Ctrl+J"],
    newChat: ["Ctrl+Shift+O", "Ctrl+N"],
    terminal: ["Ctrl+`"],
    list: ["?"],
  },
  inbox: {
    nextItem: ["J", "↓"],
    previousItem: ["K", "↑"],
    openItem: ["O"],
    read: ["V"],
    approve: ["Ctrl+Shift+A"],
    deny: ["Ctrl+Shift+D"],
    accept: ["A"],
    requestChanges: ["C"],
    retry: ["R"],
    openSetting: ["S"],
    raiseBudget: ["B"],
    setPrice: ["P"],
    markFree: ["F"],
    dismiss: ["E"],
    dismissResults: ["Shift+E"],
    undoDismissal: ["Z"],
  },
  chat: {
    send: ["Enter"],
    steer: ["Ctrl+Enter"],
    newLine: ["Shift+Enter"],
    stop: ["Escape"],
    approve: ["Ctrl+Shift+A"],
    deny: ["Ctrl+Shift+D"],
    search: ["Ctrl+F"],
    inspector: ["Ctrl+/"],
    model: ["Ctrl+Shift+M"],
    clear: ["Ctrl+L"],
  },
  editor: {
    save: ["Ctrl+S"],
    quickOpen: ["Ctrl+P"],
    searchFiles: ["Ctrl+Shift+F"],
    goToLine: ["Ctrl+G"],
    undo: ["Ctrl+Z"],
    redo: ["Ctrl+Shift+Z"],
    leaveEditor: ["Ctrl+M"],
  },
  terminal: { newTerminal: ["Ctrl+Shift+T"], copy: ["Ctrl+Shift+C"], paste: ["Ctrl+Shift+V"] },
  workflow: { undo: ["Ctrl+Z"], redo: ["Ctrl+Shift+Z", "Ctrl+Y"] },
  conductor: { launch: ["Ctrl+Enter"], missionSettings: ["Ctrl+Shift+S"] },
  tasks: {
    newTask: ["Ctrl+Shift+N"],
    saveTask: ["Ctrl+Enter"],
    selectCard: ["X"],
    selectColumn: ["Ctrl+A"],
    clearSelection: ["Escape"],
    runCards: ["Shift+R"],
  },
};

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

export const hasKeyboard = (): boolean => !matchMedia("(pointer: coarse)").matches;

export function keysLabel(keys: string): string {
  return IS_APPLE ? keys.replace("Ctrl+", "⌘").replace("Shift+", "⇧") : keys;
}

export function isPressed(event: KeyboardEvent, keys: string): boolean {
  const key = keys.replace(/^(Ctrl\+)?(Shift\+)?/, "").toLowerCase();
  // Some layouts need Shift for a sign or a digit, and some have no Latin letters.
  const isLetter = /^[a-z]$/.test(key);
  const typed = /^[ -~]+$/.test(event.key) ? event.key : event.code?.replace("Key", "");
  return (
    typed?.toLowerCase() === key &&
    !event.altKey &&
    (event.ctrlKey || event.metaKey) === keys.startsWith("Ctrl+") &&
    (!isLetter || event.shiftKey === keys.includes("Shift+"))
  );
}

/**
 * Without a `handler`, the keys keep their usual meaning. Shortcuts other than the palette's are off while a dialog or
 * a menu is open.
 */
export function useShortcut(keys: string[], handler: ((pressed: string) => unknown) | false | undefined): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent): void => {
    const pressed = keys.find((candidate) => isPressed(event, candidate));
    const isTyping =
      /^(Shift\+)?.$/.test(pressed ?? "") &&
      event.target instanceof Element &&
      event.target.matches("input:not([type=checkbox]), textarea, select, .monaco-editor *");
    const isOverlayOpen =
      keys !== SHORTCUTS.anywhere.palette &&
      document.querySelector(":is([role=dialog], [role=menu], [role=listbox]):not(.monaco-editor *)");
    // A shell in the terminal needs nearly every key for itself.
    const isInTerminal =
      event.target instanceof Element &&
      event.target.closest(".xterm") &&
      ![SHORTCUTS.anywhere.terminal, SHORTCUTS.terminal.newTerminal].includes(keys);
    const fieldHandlesEscape =
      pressed === "Escape" && event.target instanceof Element && event.target.matches("[data-own-escape]");
    if (!handler || !pressed || isTyping || isOverlayOpen || isInTerminal || fieldHandlesEscape) return;
    event.preventDefault();
    if (!event.repeat) handler(pressed);
  });

  useEffect(() => {
    addEventListener("keydown", onKeyDown, true);
    return () => removeEventListener("keydown", onKeyDown, true);
  }, []);
}
