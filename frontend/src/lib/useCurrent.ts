import { useEffect, useEffectEvent, useRef } from "react";
import { onEvent } from "./live";

export type Current<T> = T & { isGone?: boolean };

/**
 * The one of a live list that is open in a form. If it is deleted meanwhile it stays as it was last seen, so that
 * what was typed can be saved as new. That copy would miss a redaction, so `close` is called at one.
 */
export function useCurrent<T extends { id: string }>(
  list: T[] | undefined,
  id: string | undefined,
  close: () => void,
): Current<T> | undefined {
  const [found, last] = [list?.find((item) => item.id === id), useRef<T>(undefined)];
  last.current = found ?? (last.current?.id === id ? last.current : undefined);
  const hear = useEffectEvent((type: string) => type === "log.redacted" && last.current && !found && close());
  useEffect(() => onEvent(({ type }) => hear(type)), []);
  return last.current && list && !found ? { ...last.current, isGone: true } : last.current;
}
