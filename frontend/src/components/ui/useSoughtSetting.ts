import { useLocation } from "@tanstack/react-router";
import { type RefObject, useEffect, useRef } from "react";

declare module "@tanstack/react-router" {
  interface HistoryState {
    /** The label of the setting that the palette has led to. */
    setting?: string;
  }
}

/** A ref for a setting's row or heading. If the palette has led to it, it comes into view and takes the focus. */
export function useSoughtSetting(label: string): RefObject<HTMLDivElement | null> {
  const element = useRef<HTMLDivElement>(null);
  const isSought = useLocation({ select: ({ state }) => state.setting === label });

  useEffect(() => {
    if (!isSought) return;
    element.current?.scrollIntoView({ block: "center" });
    const control =
      element.current?.querySelector<HTMLElement>("input:checked") ??
      element.current?.querySelector<HTMLElement>("input:not([hidden]), select, textarea, button");
    control?.focus({ preventScroll: true });
  }, [isSought]);

  return element;
}
