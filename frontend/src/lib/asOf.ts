// Time travel: the log position as of which screens show their data. It is the URL's `at` parameter, so it can be
// shared.

import { keepPreviousData } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";

/** A position in the log, or undefined for the present. */
export type AsOf = number | undefined;

export function useAsOf(): AsOf {
  return useSearch({ strict: false }).at;
}

export function asPosition(value: unknown): AsOf {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

/**
 * Query options for a past position. Events do not refresh the query, and the previous result stays on screen while the
 * user scrubs.
 */
export function asOfOptions(at: AsOf): { meta?: object; gcTime?: number; placeholderData?: typeof keepPreviousData } {
  return at === undefined ? {} : { meta: {}, gcTime: 5000, placeholderData: keepPreviousData };
}
