// Others change pages without an event, so these are fetched again whenever they come into view.

import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, call, hasStatus, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

export const MEMORY_PREFIX = "memory:";
const refetchOptions = { staleTime: 0, meta: refetchOn("revision.", "file.", "trash.", "run.completed") };

export function pagesQuery(profile?: string) {
  return queryOptions({
    queryKey: ["pages", profile],
    queryFn: () => call(api.GET("/api/knowledge/list", { params: { query: { profile } } })),
    ...refetchOptions,
  });
}

export function pageQuery(profile: string | undefined, path: string) {
  return queryOptions({
    queryKey: ["page", profile, path],
    queryFn: () => call(api.GET("/api/knowledge/read", { params: { query: { profile, path, memory: true } } })),
    ...refetchOptions,
  });
}

/** A missing page is returned as empty, with no version. */
export function sourceQuery(profile: string | undefined, path: string) {
  return queryOptions({
    queryKey: ["page-source", profile, path],
    queryFn: (): Promise<Schemas["PageSource"]> =>
      call(api.GET("/api/knowledge/source", { params: { query: { profile, path } } })).catch((error) => {
        if (hasStatus(error, 404)) return { content: "", version: "" };
        throw error;
      }),
    gcTime: 0,
    ...refetchOptions,
  });
}

export async function writePage(profile: string | undefined, body: Schemas["PageEdit"]): Promise<string> {
  return (await call(api.POST("/api/knowledge/write", { params: { query: { profile } }, body }))).version;
}

export function graphQuery(profile?: string) {
  return queryOptions({
    queryKey: ["graph", profile],
    queryFn: () => call(api.GET("/api/knowledge/graph", { params: { query: { profile, memory: true } } })),
    ...refetchOptions,
  });
}

export function matchesQuery(profile: string | undefined, q: string) {
  return queryOptions({
    queryKey: ["page-search", profile, q],
    queryFn: () => call(api.GET("/api/knowledge/search", { params: { query: { profile, q, memory: true } } })),
    enabled: !!q.trim(),
    placeholderData: keepPreviousData,
    ...refetchOptions,
  });
}
