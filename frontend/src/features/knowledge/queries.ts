// Pages change without an event, so these are fetched again whenever they come into view.

import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api";
import { following } from "~/lib/queries";

export const IN_MEMORY = "memory:";
const fresh = { staleTime: 0, meta: following("revision.", "run.completed") };

export function pagesQuery(profile?: string) {
  return queryOptions({
    queryKey: ["pages", profile],
    queryFn: () => call(api.GET("/api/knowledge/list", { params: { query: { profile } } })),
    ...fresh,
  });
}

export function pageQuery(profile: string | undefined, path: string) {
  return queryOptions({
    queryKey: ["page", profile, path],
    queryFn: () => call(api.GET("/api/knowledge/read", { params: { query: { profile, path, memory: true } } })),
    ...fresh,
  });
}

export function graphQuery(profile?: string) {
  return queryOptions({
    queryKey: ["graph", profile],
    queryFn: () => call(api.GET("/api/knowledge/graph", { params: { query: { profile, memory: true } } })),
    ...fresh,
  });
}

export function matchesQuery(profile: string | undefined, q: string) {
  return queryOptions({
    queryKey: ["page-search", profile, q],
    queryFn: () => call(api.GET("/api/knowledge/search", { params: { query: { profile, q, memory: true } } })),
    enabled: !!q.trim(),
    placeholderData: keepPreviousData,
    ...fresh,
  });
}
