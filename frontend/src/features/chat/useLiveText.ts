// A reply's text as it grows. The server sends it five times a second, and this reveals it evenly.

import { useEffect, useState, useSyncExternalStore } from "react";
import type { Schemas } from "~/lib/api";
import { onEvent } from "~/lib/live";
import { createStore } from "~/lib/store";
import { continued } from "./deltas";

const STEP_MS = 40;
const STEPS_BEHIND = 4;
/** Longer texts take too long to render for an animation to help. */
const MAX_ANIMATED = 8000;
/** Long enough for the whole message to have been fetched. */
const KEEP_MS = 60_000;

const heard = new Map<string, Map<number, string>>();
const lastDelta = createStore(0);

onEvent(({ type, stream, payload, position }) => {
  const id = `${stream}/${payload.message}`;
  if (type === "message.delta") {
    heard.set(id, (heard.get(id) ?? new Map<number, string>()).set(Number(payload.part), String(payload.text)));
    lastDelta.set(position);
  } else if (type === "log.redacted") {
    heard.clear();
  } else if (type === "message.completed") {
    setTimeout(() => heard.delete(id), KEEP_MS);
  }
});

export function useLiveText(runId: string, reply: Schemas["Reply"], frozen: boolean): string {
  const text = useSyncExternalStore(lastDelta.subscribe, () =>
    continued(reply, frozen ? undefined : heard.get(`output/${runId}/${reply.number}`)),
  );
  const [shown, setShown] = useState(text.length);
  const isAnimated =
    !frozen && !reply.complete && text.length < MAX_ANIMATED && !matchMedia("(prefers-reduced-motion)").matches;

  useEffect(() => {
    if (!isAnimated || shown >= text.length) return undefined;
    const timer = setTimeout(() => setShown(shown + Math.ceil((text.length - shown) / STEPS_BEHIND) + 1), STEP_MS);
    return () => clearTimeout(timer);
  }, [isAnimated, shown, text.length]);

  // Never half of an emoji.
  return isAnimated ? text.slice(0, shown).replace(/[\ud800-\udbff]$/, "") : text;
}
