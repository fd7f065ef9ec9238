import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn, refetchOnClock } from "~/lib/api/queries";
import { TIMEZONE } from "~/lib/format";

import type { Range } from "./range";

export type Analytics = Schemas["Analytics"];

export interface Span {
  since: number;
  until: number;
  /** Only this person's turns. */
  userId?: string;
}

const SPEND_META = {
  ...refetchOn("run.completed", "run.failed", "run.cancelled", "run.interrupted", "session.renamed"),
  showsSpend: true,
  pauseMs: 1000,
};

export function analyticsQuery(
  range: Range,
  follows = ["session.", "run.", "tool.", "approval.", "task.moved"],
  userId?: string,
) {
  const query = { ...(typeof range === "number" ? { days: range } : range), timezone: TIMEZONE, userId };
  return queryOptions({
    queryKey: ["analytics", range, userId],
    queryFn: () => call(api.GET("/api/analytics", { params: { query } })),
    placeholderData: keepPreviousData,
    ...refetchOnClock(300_000),
    gcTime: 0,
    meta: { ...refetchOn(...follows), showsSpend: true },
  });
}

export function breakdownQuery(span: Span) {
  return queryOptions({
    queryKey: ["breakdown", span],
    queryFn: () => call(api.GET("/api/analytics/work", { params: { query: span } })),
    ...refetchOnClock(300_000),
    gcTime: 0,
    meta: SPEND_META,
  });
}

export function peopleSpendingQuery({ since, until }: Span) {
  return queryOptions({
    queryKey: ["spending by person", since, until],
    queryFn: async () => (await call(api.GET("/api/analytics/people", { params: { query: { since, until } } }))).people,
    // An admin is sent no events of other people's private chats.
    ...refetchOnClock(60_000),
    gcTime: 0,
    meta: SPEND_META,
  });
}

export function turnsOfWorkQuery(id: string, { since, until }: Span) {
  const span = { since, until };
  return queryOptions({
    queryKey: ["turns of work", id, span],
    queryFn: async () =>
      (await call(api.GET("/api/analytics/work/{id}", { params: { path: { id }, query: span } }))).turns,
    gcTime: 0,
    meta: SPEND_META,
  });
}

/** A turn with its model calls. */
export function callsQuery(id: string) {
  const params = { path: { id } };
  return queryOptions({
    queryKey: ["calls of turn", id],
    queryFn: async () => {
      const [{ run }, { calls }] = await Promise.all([
        call(api.GET("/api/runs/{id}", { params })),
        call(api.GET("/api/runs/{id}/calls", { params })),
      ]);
      return { run, calls };
    },
    gcTime: 0,
    meta: SPEND_META,
  });
}

export function pricesQuery(source: "user" | "list") {
  return queryOptions({
    queryKey: ["prices", source],
    queryFn: () => call(api.GET("/api/prices", { params: { query: { source } } })),
    meta: source === "user" ? refetchOn("price.") : undefined,
  });
}
