// Adds an idempotency key to every command. A command that is repeated before its reply arrives reuses the key, so a
// double click or a retry takes effect once.

import type { Middleware } from "openapi-fetch";

export const IDEMPOTENCY_HEADER = "Idempotency-Key";

/** Routes that need no key, because they record nothing or are polled. */
const ROUTES_WITHOUT_KEY =
  /\/api\/(auth|oauth\/|terminal-|log\/removals|files\/clashes|analytics\/sql|(rules|budgets)\/preview|voice\/(transcribe|speak))/;

export function newIdempotencyKey(): string {
  // `crypto.randomUUID` is missing over plain HTTP.
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Whether this status leaves it unknown if the command took effect. Status 0 means that there was no reply. */
export function isOutcomeUnknown(status: number): boolean {
  return [0, 502, 503, 504].includes(status);
}

/** Only the last command is remembered. After any other command, the same request is meant as a new one. */
let unanswered: { request: string; key: string } | undefined;

export const idempotencyMiddleware: Middleware = {
  async onRequest({ request }) {
    if (request.method === "GET" || ROUTES_WITHOUT_KEY.test(request.url)) return;
    if (request.headers.has(IDEMPOTENCY_HEADER)) {
      unanswered = undefined;
      return;
    }
    const fingerprint = `${request.method} ${request.url} ${await request.clone().text()}`;
    if (unanswered?.request !== fingerprint) unanswered = { request: fingerprint, key: newIdempotencyKey() };
    request.headers.set(IDEMPOTENCY_HEADER, unanswered.key);
  },
  onResponse({ request, response }) {
    if (request.headers.get(IDEMPOTENCY_HEADER) === unanswered?.key && !isOutcomeUnknown(response.status)) {
      unanswered = undefined;
    }
  },
};
