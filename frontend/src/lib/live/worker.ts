// One stream for all of a browser's windows. HTTP/1.1 allows six connections to a host, so with a
// stream each, the seventh window could not even send a click.

import { followLog, type News } from "./stream";

/** A window joins with the stream's address, and leaves with null. */
export type Membership = string | null;

const windows = new Set<MessagePort>();
let state: News | undefined;
let hangUp: (() => void) | undefined;

function broadcast(news: News): void {
  if (news.kind !== "event") state = news;
  for (const port of windows) port.postMessage(news);
}

function change(port: MessagePort, url: Membership): void {
  if (url) {
    windows.add(port);
    hangUp ??= followLog(url, broadcast);
    if (state) port.postMessage(state);
  } else if (windows.delete(port) && windows.size === 0) {
    hangUp?.();
    [hangUp, state] = [undefined, undefined];
  }
}

addEventListener("connect", (connection) => {
  for (const port of (connection as MessageEvent).ports) {
    port.onmessage = ({ data }: MessageEvent<Membership>) => change(port, data);
  }
});
