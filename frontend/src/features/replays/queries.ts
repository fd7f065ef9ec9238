import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { queryClient, refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Comparison = Schemas["Comparison"];
export type Run = Schemas["Run"];

export function comparisonQuery(id: string, at: AsOf) {
  const queryKey = ["comparison", id, at];
  const follows = ({ type, sessionKey }: Schemas["LogEvent"]): boolean => {
    const known = queryClient.getQueryData<Comparison>(queryKey);
    return type !== "message.delta" && (!known || sessionKey === known.replay.run.sessionKey);
  };
  return queryOptions({
    queryKey,
    queryFn: () =>
      call(api.GET("/api/runs/{id}/comparison", { params: { path: { id }, query: { at: at?.toString() } } })),
    meta: { follows, pauseMs: 250 },
    ...asOfOptions(at),
  });
}

export function replaysQuery(id: string) {
  return queryOptions({
    queryKey: ["replays", id],
    queryFn: async () => (await call(api.GET("/api/runs/{id}/replays", { params: { path: { id } } }))).replays,
    meta: { ...refetchOn("run."), pauseMs: 500 },
  });
}

export function requestTextsQuery(id: string, number: number) {
  return queryOptions({
    queryKey: ["request texts", id, number],
    queryFn: async () =>
      (await call(api.GET("/api/runs/{id}/calls/{number}/texts", { params: { path: { id, number } } }))).texts,
    gcTime: 5000,
  });
}

export function ratingsQuery(key: string) {
  return queryOptions({
    queryKey: ["ratings", key],
    queryFn: async () => (await call(api.GET("/api/sessions/{key}/ratings", { params: { path: { key } } }))).ratings,
    meta: { follows: (event) => event.type === "turn.rated" && event.sessionKey === key },
  });
}

export const suiteChoicesQuery = queryOptions({
  queryKey: ["suite choices"],
  queryFn: async () => (await call(api.GET("/api/suites"))).suites,
  meta: refetchOn("suite."),
});
