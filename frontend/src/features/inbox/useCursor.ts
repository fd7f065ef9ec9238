// The inbox's keyboard cursor. It belongs to an item and not to a place, so what arrives does not push it aside.

import { useEffect, useEffectEvent, useState } from "react";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import type { InboxItem } from "./queries";

const { nextItem, previousItem, dismissResults: _, undoDismissal: __, ...ITEM_SHORTCUTS } = SHORTCUTS.inbox;
const ITEM_KEYS = Object.values(ITEM_SHORTCUTS)
  .flat()
  .filter((keys) => !keys.startsWith("Ctrl"));
const CHOICE_KEYS = [..."123456789"];

interface State {
  id?: string;
  index: number;
  /** Until the user moves it, it stays on the first item. */
  isMoved?: boolean;
  /** The last item that it came to by itself. */
  landedOn?: string;
}

export interface Cursor extends State {
  moveTo: (id: string) => void;
}

export const elementOf = (id?: string): HTMLElement | null => document.querySelector(`[data-item="${id}"]`);

function pressControl(item: HTMLElement | null, keys: string): void {
  const hint = item?.querySelector(`[data-keys="${keys}"]`);
  const control = hint?.closest<HTMLElement>("button, a");
  if (!item || !hint) return;

  const { top, bottom } = item.getBoundingClientRect();
  // The first press only shows an item that has been scrolled away.
  if (bottom < 120 || top > innerHeight - 80) item.scrollIntoView({ block: "center" });
  else if (control) control.click();
  else hint.closest("form")?.querySelector("textarea")?.focus();
}

export function useCursor(items: InboxItem[]): Cursor {
  const [state, setState] = useState<State>({ index: 0 });
  const found = items.findIndex(({ id }) => id === state.id);
  const keptIndex = found >= 0 ? found : Math.max(0, Math.min(state.index, items.length - 1));
  const index = state.isMoved ? keptIndex : 0;
  const id = items[index]?.id;
  if (id !== state.id) setState({ id, index, isMoved: state.isMoved && !!id, landedOn: id });
  else if (index !== state.index) setState({ ...state, index });

  const moveTo = (id: string): void => setState((state) => ({ ...state, id, isMoved: true }));
  const step = (by: number): void => {
    const next = (items[index + by] ?? items[index])?.id;
    if (!next) return;
    moveTo(next);
    elementOf(next)?.focus({ preventScroll: true });
    elementOf(next)?.scrollIntoView({ block: "nearest" });
  };

  useShortcut(nextItem.slice(0, 1), () => step(1));
  useShortcut(previousItem.slice(0, 1), () => step(-1));
  useShortcut([...ITEM_KEYS, ...CHOICE_KEYS], (keys) => pressControl(elementOf(id), keys));

  // Fields, menus and whatever scrolls keep the arrow keys for themselves.
  const onKeyDown = useEffectEvent((event: KeyboardEvent): void => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const isFree =
      event.target instanceof Element && event.target.matches("body, [data-item], [data-item] :is(a, button)");
    if (!by || !id || !isFree || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    step(by);
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return { ...state, moveTo };
}
