import { useState } from "react";
import type { Session } from "./queries";

export interface Selection {
  /** Only chats that are still in the list. */
  sessions: Session[];
  /** Something has been selected, even if it has left the list since. */
  isUsed: boolean;
  has: (session: Session) => boolean;
  /** Selects them all, or unselects them if they all are selected. */
  toggle: (sessions: Session[]) => void;
  /** Selects from the chat that was last toggled, or else from `fallback`, to this one. */
  extendTo: (session: Session, fallback?: string) => void;
  set: (sessions: Session[]) => void;
}

interface State {
  keys: ReadonlySet<string>;
  anchor?: string;
  /** What was selected before the range began, so that a range can shrink again. */
  base: string[];
}

/** `listed` is every chat in the order shown, with the folded ones. */
export function useSelection(listed: Session[]): Selection {
  const [{ keys, anchor, base }, setState] = useState<State>({ keys: new Set(), base: [] });
  const has = ({ chatKey }: Session): boolean => keys.has(chatKey);
  const keysOf = (sessions: Session[]): string[] => sessions.map(({ chatKey }) => chatKey);
  const select = (chosen: string[], anchor?: string): void => setState({ keys: new Set(chosen), base: chosen, anchor });

  return {
    sessions: keys.size > 0 ? listed.filter(has) : [],
    isUsed: keys.size > 0,
    has,
    set: (sessions) => select(keysOf(sessions)),
    toggle: (sessions) => {
      const toggled = new Set(keysOf(sessions));
      const others = [...keys].filter((key) => !toggled.has(key));
      select(sessions.every(has) ? others : [...others, ...toggled], sessions[0]?.chatKey);
    },
    extendTo: (session, fallback) => {
      const order = keysOf(listed);
      const start = [anchor, fallback].find((key) => key && order.includes(key)) ?? session.chatKey;
      const ends = [order.indexOf(start), order.indexOf(session.chatKey)];
      const range = order.slice(Math.min(...ends), Math.max(...ends) + 1);
      setState({ keys: new Set([...base, ...range]), base, anchor: start });
    },
  };
}
