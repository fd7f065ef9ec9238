// The client for Studio's API. Its types come from the server's OpenAPI document: `npm run client`.

import i18next from "i18next";
import createClient from "openapi-fetch";
import { keyCommands } from "./repeats";
import type { components, paths } from "./schema.gen";

export type Schemas = components["schemas"];

/** Studio may be served under a base path, which the page's `<base>` holds. */
export function address(path: string): string {
  return new URL(path, document.baseURI).href;
}

export const api = createClient<paths>({ baseUrl: address(".") });
api.use(keyCommands);
// Errors then come in plain words, also those that runs and jobs have recorded.
api.use({ onRequest: ({ request }) => void request.headers.set("Studio-Language", i18next.language) });

export class ApiError extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(
    message: string,
    readonly status: number,
    readonly code?: string,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

type Answer<T> = { data?: T; error?: { message?: string; code?: string }; response: Response };

/** Hands the browser a file to save, or the address of one. */
export function download(name: string, content: Blob | string): void {
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The body of a successful reply. Anything else is thrown, in the server's own words if it had any. */
export async function call<T>(request: Promise<Answer<T>>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(i18next.t("errors.offline"), 0);
  });
  if (data === undefined) {
    throw new ApiError(
      error?.message ?? i18next.t("errors.status", { status: response.status }),
      response.status,
      error?.code,
    );
  }
  return data;
}
