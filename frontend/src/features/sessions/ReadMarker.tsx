import { type ReactNode, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { api, call } from "~/lib/api/client";
import { isConnected, onEvent } from "~/lib/live";
import { useStore } from "~/lib/store";
import { markedUnread } from "./bulk";
import type { Session } from "./queries";

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Whether the chat was marked as unread while it was open, here or on another device, and has had no turn since. */
function useIsKeptUnread(key: string): boolean {
  const [keptKey, setKeptKey] = useState<string>();

  useEffect(
    () =>
      markedUnread.subscribe(() => {
        if (markedUnread.get().includes(key)) setKeptKey(key);
      }),
    [key],
  );

  useEffect(
    () =>
      onEvent(({ type, sessionKey }) => {
        if (sessionKey !== key) return;
        if (type === "session.marked_unread") setKeptKey(key);
        if (type === "run.requested") setKeptKey(undefined);
      }),
    [key],
  );

  return keptKey === key;
}

/** Goes at the end of a chat, and marks the chat as read while it is in view in a visible tab. */
export function ReadMarker({ session: { key, unreadSince } }: { session: Session }): ReactNode {
  const marker = useRef<HTMLDivElement>(null);
  const [isInView, setInView] = useState(false);
  const isTabVisible = useSyncExternalStore(onVisibilityChange, () => document.visibilityState === "visible");
  const isOnline = useStore(isConnected);
  const isKeptUnread = useIsKeptUnread(key);
  const through = isInView && isTabVisible && isOnline && !isKeptUnread ? unreadSince : null;

  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInView(!!entries.at(-1)?.isIntersecting));
    if (marker.current) observer.observe(marker.current);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (through === null) return;
    // If this fails the chat stays unread, and it is tried again when the connection returns.
    call(api.POST("/api/sessions/{key}/read", { params: { path: { key } }, body: { through } })).catch(console.warn);
  }, [key, through]);

  return <div ref={marker} className="pointer-events-none -mt-16 h-16 shrink-0" />;
}
