// This window's share of the live log.

import { address, type Schemas } from "~/lib/api";
import { LOGIN_KEY, refresh, refreshFor } from "~/lib/queries";
import { createStore } from "~/lib/store";
import { followLog, type News } from "./stream";
import type { Membership } from "./worker";

/** False while Studio's server cannot be reached. */
export const isLive = createStore(true);

const listeners = new Set<(event: Schemas["LogEvent"]) => void>();

export function onEvent(listener: (event: Schemas["LogEvent"]) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function hear(news: News): void {
  if (news.kind === "event") {
    for (const listener of listeners) listener(news.event);
    refreshFor(news.event);
    return;
  }
  isLive.set(news.kind === "open");
  if (news.kind === "open") refreshFor();
  // A stream also ends when its login does.
  else void refresh(LOGIN_KEY);
}

/** Keeps the cache current until the returned function is called. */
export function goLive(): () => void {
  const url = address("api/log/stream");
  const ended = new AbortController();
  const setWanted = typeof SharedWorker === "undefined" ? alone(url, ended.signal) : shared(url, ended.signal);
  setWanted(true);
  return () => {
    ended.abort();
    setWanted(false);
  };
}

function shared(url: string, signal: AbortSignal): (wanted: boolean) => void {
  const { port } = new SharedWorker(new URL("./worker.ts", import.meta.url));
  const setWanted = (wanted: boolean): void => port.postMessage((wanted ? url : null) satisfies Membership);
  port.onmessage = ({ data }: MessageEvent<News>) => hear(data);
  addEventListener("pagehide", () => setWanted(false), { signal });
  addEventListener("pageshow", (shown) => shown.persisted && setWanted(true), { signal });
  return setWanted;
}

/** Some phones have no shared workers. They show one window at a time, so only that one listens. */
function alone(url: string, signal: AbortSignal): (wanted: boolean) => void {
  let hangUp: (() => void) | undefined;
  const setWanted = (wanted: boolean): void => {
    hangUp?.();
    hangUp = wanted && !document.hidden ? followLog(url, hear) : undefined;
  };
  document.addEventListener("visibilitychange", () => setWanted(true), { signal });
  return setWanted;
}
