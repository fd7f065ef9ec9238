// Keeps the event log's stream open, and reconnects when it drops. It needs no cursor: on "open", listeners refetch
// what they show, which covers a gap of any length.

import { createParser } from "eventsource-parser";
import type { Schemas } from "~/lib/api/client";

export type StreamMessage = { kind: "open" } | { kind: "down" } | { kind: "event"; event: Schemas["LogEvent"] };

/** The server sends something every ten seconds, so a longer silence means that the connection died without closing. */
const SILENCE_MS = 25_000;
const RETRY_MS = 1000;

/** Returns a function that disconnects. */
export function followLog(url: string, onMessage: (message: StreamMessage) => void): () => void {
  const stopped = new AbortController();
  const keepOpen = async (): Promise<void> => {
    while (!stopped.signal.aborted) {
      // An error needs no handling of its own: the loop reconnects either way.
      await listen(url, onMessage, stopped.signal).catch(() => undefined);
      if (!stopped.signal.aborted) onMessage({ kind: "down" });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  };
  void keepOpen();
  return () => stopped.abort();
}

async function listen(url: string, onMessage: (message: StreamMessage) => void, stopped: AbortSignal): Promise<void> {
  const timedOut = new AbortController();
  const startWatchdog = (): ReturnType<typeof setTimeout> => setTimeout(() => timedOut.abort(), SILENCE_MS);
  let watchdog = startWatchdog();
  try {
    const response = await fetch(url, { signal: AbortSignal.any([stopped, timedOut.signal]) });
    if (!response.ok || !response.body) return;
    onMessage({ kind: "open" });
    const parser = createParser({ onEvent: ({ data }) => onMessage({ kind: "event", event: JSON.parse(data) }) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = startWatchdog();
      parser.feed(chunk.value);
    }
  } finally {
    clearTimeout(watchdog);
    timedOut.abort();
  }
}
