import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Agent = Schemas["Agent"];

export function agentsQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["agents", at],
    queryFn: async () => (await call(api.GET("/api/agents", { params: { query: { at: at?.toString() } } }))).agents,
    meta: refetchOn("agent."),
    ...asOfOptions(at),
  });
}

export function deleteAgent(id: string): Promise<unknown> {
  return call(api.DELETE("/api/agents/{id}", { params: { path: { id } } }));
}
