import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, call, hasStatus, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

const meta = refetchOn("revision.", "file.", "trash.");

/** The files that Hermes or Studio gives to the model. They are listed even before they exist. */
export const WELL_KNOWN = {
  "SOUL.md": "soul",
  "persona.md": "persona",
  "memories/MEMORY.md": "notes",
  "memories/USER.md": "user",
} as const;

export function memoryQuery(profile?: string) {
  return queryOptions({
    queryKey: ["memory", profile],
    queryFn: async () => (await call(api.GET("/api/memory/list", { params: { query: { profile } } }))).files,
    meta,
  });
}

/** A missing file is returned as empty. */
export function memoryTextQuery(profile: string | undefined, path: string) {
  return queryOptions({
    queryKey: ["memory", profile, path],
    queryFn: (): Promise<Schemas["MemoryText"]> =>
      call(api.GET("/api/memory/read", { params: { query: { profile, path } } })).catch((error) => {
        if (hasStatus(error, 404)) return { path, content: "", version: "", limit: null, links: [] };
        throw error;
      }),
    staleTime: 0,
    meta,
  });
}

export function memorySearchQuery(profile: string | undefined, q: string) {
  return queryOptions({
    queryKey: ["memory-search", profile, q],
    queryFn: async () => (await call(api.GET("/api/memory/search", { params: { query: { profile, q } } }))).results,
    enabled: !!q.trim(),
    placeholderData: keepPreviousData,
    gcTime: 0,
    meta,
  });
}

export function patternsQuery(profile?: string) {
  return queryOptions({
    queryKey: ["patterns", profile],
    queryFn: () => call(api.GET("/api/patterns", { params: { query: { profile } } })),
    meta,
  });
}
