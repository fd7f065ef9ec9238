import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import { refetchOn, WAIT_EVENTS } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export function missionsQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["missions", at],
    queryFn: async () => (await call(api.GET("/api/missions", { params: { query: { at: at?.toString() } } }))).missions,
    meta: refetchOn("dispatch.", "step.", ...WAIT_EVENTS),
    ...asOfOptions(at),
  });
}
