// The `profile` URL parameter, which chooses the Hermes home that a screen shows.

import { useSearch } from "@tanstack/react-router";

/** The profile named in the URL. */
export function useProfile(): string | undefined {
  return useSearch({ strict: false }).profile;
}
