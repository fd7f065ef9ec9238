import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import type { MarkKind } from "~/components/domain/Scrubber";
import { api, call, type Schemas } from "~/lib/api/client";
import { language } from "~/lib/i18n";

export type AuditEntry = Schemas["AuditEntry"];

export interface AuditFilter {
  types?: string;
  sessionKey?: string;
  stream?: string;
  q?: string;
  since?: number;
  until?: number;
  limit?: number;
  /** Read the log as of this position. */
  at?: string;
}

export function entriesQuery(filter: AuditFilter, oldestFirst = false) {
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

/** An event followed by the chain of events that caused it. */
export function causesQuery(position: number) {
  const params = { path: { position }, query: { lang: language.get() } };
  return queryOptions({
    queryKey: ["causes", params],
    queryFn: async () => (await call(api.GET("/api/log/{position}/causes", { params }))).events,
    placeholderData: keepPreviousData,
    gcTime: 5000,
  });
}

export function markKindOf({ type, payload }: AuditEntry): MarkKind {
  if (/failed|interrupted|expired/.test(type) || payload.failed === true) return "error";
  if (/^(approval|grant|question)/.test(type)) return "approval";
  if (/^(tool|call|subagent)\./.test(type)) return "tool";
  if (type.startsWith("model_call.")) return "model";
  return /^(message|steer|task|run.requested)/.test(type) ? "message" : "other";
}
