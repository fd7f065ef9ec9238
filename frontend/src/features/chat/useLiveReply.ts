// A reply as it grows. The server sends it five times a second, and this reveals it evenly.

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
const KINDS = ["message.delta", "message.reasoned"];

const heard = new Map<string, Map<number, string>>();
const lastPiece = createStore(0);

onEvent(({ type, stream, payload, position }) => {
  const id = `${stream}/${payload.message}/`;
  if (KINDS.includes(type)) {
    heard.set(
      id + type,
      (heard.get(id + type) ?? new Map<number, string>()).set(Number(payload.part), String(payload.text)),
    );
    lastPiece.set(position);
  } else if (type === "log.redacted") {
    heard.clear();
  } else if (type === "message.completed") {
    setTimeout(() => KINDS.map((kind) => heard.delete(id + kind)), KEEP_MS);
  }
});

export function useLiveReply(
  runId: string,
  reply: Schemas["Reply"],
  frozen: boolean,
): { text: string; reasoning: string } {
  const pieces = (kind: string) => (frozen ? undefined : heard.get(`output/${runId}/${reply.number}/${kind}`));
  const thought = { text: reply.reasoning, parts: reply.reasoningParts, complete: reply.complete };
  const text = useSyncExternalStore(lastPiece.subscribe, () => continued(reply, pieces("message.delta")));
  const reasoning = useSyncExternalStore(lastPiece.subscribe, () => continued(thought, pieces("message.reasoned")));
  const [revealed, setRevealed] = useState(text.length);
  // The first words do not wait.
  const shown = revealed || text.length;
  const isAnimated =
    !frozen && !reply.complete && text.length < MAX_ANIMATED && !matchMedia("(prefers-reduced-motion)").matches;

  useEffect(() => {
    if (!isAnimated || revealed >= text.length) return undefined;
    const timer = setTimeout(() => setRevealed(shown + Math.ceil((text.length - shown) / STEPS_BEHIND) + 1), STEP_MS);
    return () => clearTimeout(timer);
  }, [isAnimated, revealed, shown, text.length]);

  // Never half of an emoji.
  return { text: isAnimated ? text.slice(0, shown).replace(/[\ud800-\udbff]$/, "") : text, reasoning };
}
