// The moment that the board, the agents and the chats show. It is in the address, so it can be shared.

import { keepPreviousData } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";

/** A position in the log, or nothing for now. */
export type At = number | undefined;

export function useAt(): At {
  return useSearch({ strict: false }).at;
}

export function asPosition(value: unknown): At {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

/** Added to a query of the past: no event concerns it, and the last answer stays up while scrubbing. */
export function whenPast(at: At): { meta?: object; gcTime?: number; placeholderData?: typeof keepPreviousData } {
  return at === undefined ? {} : { meta: {}, gcTime: 5000, placeholderData: keepPreviousData };
}
