// Every command carries an idempotency key. One that is sent again while its answer is missing keeps that key,
// so a second click, or a try after a lost reply, happens once.

import type { Middleware } from "openapi-fetch";

export const KEY_HEADER = "Idempotency-Key";

/** They record nothing, or are asked again and again until something happens. */
const UNKEYED = /\/api\/(auth|oauth\/|terminal-|log\/removals|files\/clashes|analytics\/sql)/;

export function newKey(): string {
  // `crypto.randomUUID` is missing over plain HTTP.
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Whether a command that ended with this status may have happened or not. It is 0 if there was no answer. */
export function isUnanswered(status: number): boolean {
  return [0, 502, 503, 504].includes(status);
}

/** Only the last counts: after any other command, the same request is a new wish. */
let unanswered: { request: string; key: string } | undefined;

export const keyCommands: Middleware = {
  async onRequest({ request }) {
    if (request.method === "GET" || UNKEYED.test(request.url)) return;
    if (request.headers.has(KEY_HEADER) || request.headers.get("Content-Type")?.startsWith("multipart/")) {
      unanswered = undefined;
      return;
    }
    const sent = `${request.method} ${request.url} ${await request.clone().text()}`;
    if (unanswered?.request !== sent) unanswered = { request: sent, key: newKey() };
    request.headers.set(KEY_HEADER, unanswered.key);
  },
  onResponse({ request, response }) {
    if (request.headers.get(KEY_HEADER) === unanswered?.key && !isUnanswered(response.status)) unanswered = undefined;
  },
};
