import { useEffect, useEffectEvent, useRef } from "react";
import { onEvent } from "./live";

export type MaybeDeleted<T> = T & { isGone?: boolean };

/**
 * Finds the item that a form is editing in a live list. If the item is deleted meanwhile, this returns its last known
 * state, so that the user can save it as new. A redaction cannot reach that copy, so it calls `close`.
 */
export function useEditedItem<T extends { id: string }>(
  list: T[] | undefined,
  id: string | undefined,
  close: () => void,
): MaybeDeleted<T> | undefined {
  const found = list?.find((item) => item.id === id);
  const last = useRef<T>(undefined);
  const lastSeen = last.current?.id === id ? last.current : undefined;
  last.current = found ?? lastSeen;
  const closeIfRedacted = useEffectEvent((type: string) => {
    if (type === "log.redacted" && last.current && !found) close();
  });
  useEffect(() => onEvent(({ type }) => closeIfRedacted(type)), []);
  return last.current && list && !found ? { ...last.current, isGone: true } : last.current;
}
