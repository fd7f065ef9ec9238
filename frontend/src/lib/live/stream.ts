// Holds a stream of the log open. It needs no cursor: whoever hears "open" fetches what they show
// again, which covers any gap and costs the same after a second as after a week.

import { createParser } from "eventsource-parser";
import type { Schemas } from "~/lib/api";

export type News = { kind: "open" } | { kind: "down" } | { kind: "event"; event: Schemas["LogEvent"] };

/** The server speaks every ten seconds. Longer silence is a connection that died without closing. */
const SILENCE_MS = 25_000;
const RETRY_MS = 1000;

/** Returns a function that hangs up. */
export function followLog(url: string, tell: (news: News) => void): () => void {
  const stopped = new AbortController();
  const keepOpen = async (): Promise<void> => {
    while (!stopped.signal.aborted) {
      // However it ends, the remedy is the same.
      await listen(url, tell, stopped.signal).catch(() => undefined);
      if (!stopped.signal.aborted) tell({ kind: "down" });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  };
  void keepOpen();
  return () => stopped.abort();
}

async function listen(url: string, tell: (news: News) => void, stopped: AbortSignal): Promise<void> {
  const silent = new AbortController();
  const expectSound = (): ReturnType<typeof setTimeout> => setTimeout(() => silent.abort(), SILENCE_MS);
  let watchdog = expectSound();
  try {
    const response = await fetch(url, { signal: AbortSignal.any([stopped, silent.signal]) });
    if (!response.ok || !response.body) return;
    tell({ kind: "open" });
    const parser = createParser({ onEvent: ({ data }) => tell({ kind: "event", event: JSON.parse(data) }) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = expectSound();
      parser.feed(chunk.value);
    }
  } finally {
    clearTimeout(watchdog);
    silent.abort();
  }
}
