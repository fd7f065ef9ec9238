import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Suite = Schemas["Suite"];
export type SuiteRun = Schemas["SuiteRun"];

/** A case goes with its chat, so the events that remove a chat or bring it back count too. */
const CASE_EVENTS = ["suite.", "case.", "session.deleted", "session.undeleted", "session.restored", "session.erased"];

/** A large run has results several times a second, and each answer is worked out from all of them. */
const RESULTS = {
  ...refetchOn(...CASE_EVENTS, "suite_run.", "case_run.", "bisection.", "run.held", "run.released"),
  pauseMs: 1000,
};

export function suitesQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["suites", at],
    queryFn: async () => (await call(api.GET("/api/suites", { params: { query: { at: at?.toString() } } }))).suites,
    meta: RESULTS,
    ...asOfOptions(at),
  });
}

export function suiteQuery(id: string, at?: AsOf) {
  return queryOptions({
    queryKey: ["suite", id, at],
    queryFn: () => call(api.GET("/api/suites/{id}", { params: { path: { id }, query: { at: at?.toString() } } })),
    meta: refetchOn(...CASE_EVENTS),
    ...asOfOptions(at),
  });
}

export function suiteRunsQuery(id: string, at?: AsOf) {
  return infiniteQueryOptions({
    queryKey: ["suite-runs", id, at],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/suites/{id}/runs", { params: { path: { id }, query: { before, at: at?.toString() } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.nextBefore,
    select: ({ pages }) => pages.flatMap((page) => page.runs),
    meta: RESULTS,
    ...asOfOptions(at),
  });
}

export function suiteRunQuery(id: string, at?: AsOf) {
  return queryOptions({
    queryKey: ["suite-run", id, at],
    queryFn: () => call(api.GET("/api/suite-runs/{id}", { params: { path: { id }, query: { at: at?.toString() } } })),
    meta: RESULTS,
    ...asOfOptions(at),
  });
}

export function isBisecting({ bisection }: SuiteRun): boolean {
  return !!bisection && !bisection.ending;
}
