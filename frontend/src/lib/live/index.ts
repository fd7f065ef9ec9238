// Connects this window to the event log's stream, and refreshes the queries that each event affects.

import { type Schemas, studioUrl } from "~/lib/api/client";
import { LOGIN_KEY, queryClient, refresh, refreshFor } from "~/lib/api/queries";
import { createStore } from "~/lib/store";
import { followLog, type StreamMessage } from "./stream";
import type { SubscriptionRequest } from "./worker";

/** False while Studio's server cannot be reached. */
export const isConnected = createStore(true);

const listeners = new Set<(event: Schemas["LogEvent"]) => void>();

export function onEvent(listener: (event: Schemas["LogEvent"]) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function onMessage(message: StreamMessage): void {
  if (message.kind === "event") {
    for (const listener of listeners) listener(message.event);
    refreshFor(message.event);
    return;
  }
  isConnected.set(message.kind === "open");
  if (message.kind === "open") refreshFor();
  // The stream also ends when the login expires, so check the login.
  else void refresh(LOGIN_KEY);
}

/** Keeps the cache current until the returned function is called. */
export function connectToLog(): () => void {
  const url = studioUrl("api/log/stream");
  const ended = new AbortController();
  const connect = typeof SharedWorker === "undefined" ? connectDirectly : connectThroughWorker;
  const setSubscribed = connect(url, ended.signal);
  setSubscribed(true);
  return () => {
    ended.abort();
    setSubscribed(false);
  };
}

function connectThroughWorker(url: string, signal: AbortSignal): (subscribed: boolean) => void {
  // A stream carries what its person may see, so each person has a worker of their own.
  const name = queryClient.getQueryData<Schemas["LoginState"]>(LOGIN_KEY)?.user?.id ?? "owner";
  const { port } = new SharedWorker(new URL("./worker.ts", import.meta.url), /* @vite-ignore */ { name });
  const setSubscribed = (subscribed: boolean): void =>
    port.postMessage((subscribed ? url : null) satisfies SubscriptionRequest);
  port.onmessage = ({ data }: MessageEvent<StreamMessage>) => onMessage(data);
  addEventListener("pagehide", () => setSubscribed(false), { signal });
  addEventListener(
    "pageshow",
    (event) => {
      if (event.persisted) setSubscribed(true);
    },
    { signal },
  );
  return setSubscribed;
}

/** Some phones have no shared workers. They show one window at a time, so only the window on screen opens a stream. */
function connectDirectly(url: string, signal: AbortSignal): (subscribed: boolean) => void {
  let disconnect: (() => void) | undefined;
  const setSubscribed = (subscribed: boolean): void => {
    disconnect?.();
    disconnect = subscribed && !document.hidden ? followLog(url, onMessage) : undefined;
  };
  document.addEventListener("visibilitychange", () => setSubscribed(true), { signal });
  return setSubscribed;
}
