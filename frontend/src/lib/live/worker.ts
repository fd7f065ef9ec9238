// A shared worker that holds one stream for all of a browser's windows. HTTP/1.1 allows six connections per host, so
// with one stream each, a seventh window could not send any request.

import { followLog, type StreamMessage } from "./stream";

/** A window sends the stream's URL to subscribe, and null to unsubscribe. */
export type SubscriptionRequest = string | null;

const windows = new Set<MessagePort>();
let lastStatus: StreamMessage | undefined;
let disconnect: (() => void) | undefined;

function broadcast(message: StreamMessage): void {
  if (message.kind !== "event") lastStatus = message;
  for (const port of windows) port.postMessage(message);
}

function updateSubscription(port: MessagePort, url: SubscriptionRequest): void {
  if (url) {
    windows.add(port);
    disconnect ??= followLog(url, broadcast);
    if (lastStatus) port.postMessage(lastStatus);
  } else if (windows.delete(port) && windows.size === 0) {
    disconnect?.();
    disconnect = undefined;
    lastStatus = undefined;
  }
}

addEventListener("connect", (connection) => {
  for (const port of (connection as MessageEvent).ports) {
    port.onmessage = ({ data }: MessageEvent<SubscriptionRequest>) => updateSubscription(port, data);
  }
});
