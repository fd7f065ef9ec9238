import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

export function reviewQuery(profile: string | undefined) {
  return queryOptions({
    queryKey: ["learning-review", profile],
    queryFn: async () => (await call(api.GET("/api/learning/review", { params: { query: { profile } } }))).enabled,
    meta: refetchOn("config.", "revision."),
  });
}

export const proposalsQuery = queryOptions({
  queryKey: ["proposals"],
  queryFn: async () => (await call(api.GET("/api/learning/proposals"))).proposals,
  meta: { ...refetchOn("proposal.", "suite.", "suite_run.", "case_run.", "run.held", "run.released"), pauseMs: 500 },
});
