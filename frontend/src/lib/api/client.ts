// The client for Studio's API. Its types come from the server's OpenAPI document: `npm run client`.

import i18next from "i18next";
import createClient from "openapi-fetch";
import { idempotencyMiddleware } from "./idempotency";
import type { components, paths } from "./schema.gen";

export type Schemas = components["schemas"];

/** Resolves a path against the page's `<base>`, because Studio may be served under a base path. */
export function studioUrl(path: string): string {
  return new URL(path, document.baseURI).href;
}

export const api = createClient<paths>({ baseUrl: studioUrl(".") });
api.use(idempotencyMiddleware);
// The server translates its error messages, including those recorded by runs and jobs, into this language.
api.use({
  onRequest({ request }) {
    request.headers.set("Studio-Language", i18next.language);
  },
});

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

type ApiResult<T> = { data?: T; error?: { message?: string; code?: string }; response: Response };

/** Returns the body of a successful reply. Otherwise throws an `ApiError`, with the server's message if it sent one. */
export async function call<T>(request: Promise<ApiResult<T>>): Promise<T> {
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
