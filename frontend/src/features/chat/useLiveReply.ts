// Animates a streaming reply. The server sends text five times a second, and this reveals it at an even pace.

import { useEffect, useState, useSyncExternalStore } from "react";
import type { Schemas } from "~/lib/api/client";
import { onEvent } from "~/lib/live";
import { createStore } from "~/lib/store";
import { withDeltas } from "./deltas";

const STEP_MS = 40;
const STEPS_BEHIND = 4;
/** Longer texts take too long to render for an animation to help. */
const MAX_ANIMATED = 8000;
/** How long a completed message's deltas are kept. By then the whole message has been fetched. */
const KEEP_MS = 60_000;
const DELTA_EVENTS = ["message.delta", "message.reasoned"];

const receivedDeltas = new Map<string, Map<number, string>>();
const lastDeltaPosition = createStore(0);

onEvent(({ type, stream, payload, position }) => {
  const id = `${stream}/${payload.message}/`;
  if (DELTA_EVENTS.includes(type)) {
    const deltas = receivedDeltas.get(id + type) ?? new Map<number, string>();
    deltas.set(Number(payload.part), String(payload.text));
    receivedDeltas.set(id + type, deltas);
    lastDeltaPosition.set(position);
  } else if (type === "log.redacted") {
    receivedDeltas.clear();
  } else if (type === "message.completed") {
    setTimeout(() => {
      for (const kind of DELTA_EVENTS) receivedDeltas.delete(id + kind);
    }, KEEP_MS);
  }
});

export function useLiveReply(
  runId: string,
  reply: Schemas["Reply"],
  frozen: boolean,
): { text: string; reasoning: string } {
  const deltasOf = (kind: string) =>
    frozen ? undefined : receivedDeltas.get(`output/${runId}/${reply.number}/${kind}`);
  const fetchedReasoning = { text: reply.reasoning, parts: reply.reasoningParts, complete: reply.complete };
  const text = useSyncExternalStore(lastDeltaPosition.subscribe, () => withDeltas(reply, deltasOf("message.delta")));

  const reasoning = useSyncExternalStore(lastDeltaPosition.subscribe, () =>
    withDeltas(fetchedReasoning, deltasOf("message.reasoned")),
  );

  const [revealed, setRevealed] = useState(text.length);
  // The first chunk is shown at once.
  const shown = revealed || text.length;
  const isAnimated =
    !frozen && !reply.complete && text.length < MAX_ANIMATED && !matchMedia("(prefers-reduced-motion)").matches;

  useEffect(() => {
    if (!isAnimated || revealed >= text.length) return undefined;
    const timer = setTimeout(() => setRevealed(shown + Math.ceil((text.length - shown) / STEPS_BEHIND) + 1), STEP_MS);
    return () => clearTimeout(timer);
  }, [isAnimated, revealed, shown, text.length]);

  // Drop a trailing high surrogate, so that half an emoji is never shown.
  return { text: isAnimated ? text.slice(0, shown).replace(/[\ud800-\udbff]$/, "") : text, reasoning };
}
