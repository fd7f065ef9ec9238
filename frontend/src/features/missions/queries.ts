import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export function missionsQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["missions", at],
    queryFn: async () => (await call(api.GET("/api/missions", { params: { query: { at: at?.toString() } } }))).missions,
    meta: refetchOn("dispatch.", "step.", "run.started", "run.held", "run.released", "approval."),
    ...asOfOptions(at),
  });
}
