import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api";
import { type At, whenPast } from "~/lib/moment";
import { following } from "~/lib/queries";

export function missionsQuery(at?: At) {
  return queryOptions({
    queryKey: ["missions", at],
    queryFn: async () => (await call(api.GET("/api/missions", { params: { query: { at: at?.toString() } } }))).missions,
    meta: following("dispatch.", "step.", "run.started", "run.held", "run.released", "approval."),
    ...whenPast(at),
  });
}
