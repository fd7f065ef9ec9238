import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import type { MarkKind } from "~/components/Scrubber";
import { api, call, type Schemas } from "~/lib/api";
import { language } from "~/lib/i18n";

export type Entry = Schemas["AuditEntry"];

export interface Filter {
  types?: string;
  sessionKey?: string;
  stream?: string;
  q?: string;
  since?: number;
  until?: number;
  limit?: number;
  /** A position, as of which it is read. */
  at?: string;
}

export function entriesQuery(filter: Filter, oldestFirst = false) {
  const query = { ...filter, lang: language.get() };
  return infiniteQueryOptions({
    queryKey: ["audit", query, oldestFirst],
    queryFn: ({ pageParam }) => {
      const range = oldestFirst ? { after: pageParam ?? 0, limit: 1000 } : { before: pageParam };
      return call(api.GET("/api/audit/entries", { params: { query: { ...query, ...range } } }));
    },
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next,
    select: (data) => data.pages.flatMap((page) => page.entries),
    placeholderData: keepPreviousData,
    gcTime: 0,
    meta: { follows: ({ type }) => !oldestFirst && type !== "message.delta" && type !== "message.reasoned" },
  });
}

/** The event itself comes first. */
export function causesQuery(position: number) {
  const params = { path: { position }, query: { lang: language.get() } };
  return queryOptions({
    queryKey: ["causes", params],
    queryFn: async () => (await call(api.GET("/api/log/{position}/causes", { params }))).events,
    placeholderData: keepPreviousData,
    gcTime: 5000,
  });
}

export function kindOf({ type, payload }: Entry): MarkKind {
  if (/failed|interrupted|expired/.test(type) || payload.failed === true) return "error";
  if (/^(approval|grant)/.test(type)) return "approval";
  return type.startsWith("tool") ? "tool" : /^(message|task|run.requested)/.test(type) ? "message" : "other";
}
