import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api";
import { type At, whenPast } from "~/lib/moment";
import { following } from "~/lib/queries";

export type Agent = Schemas["Agent"];

export function agentsQuery(at?: At) {
  return queryOptions({
    queryKey: ["agents", at],
    queryFn: async () => (await call(api.GET("/api/agents", { params: { query: { at: at?.toString() } } }))).agents,
    meta: following("agent."),
    ...whenPast(at),
  });
}

export function deleteAgent(id: string): Promise<unknown> {
  return call(api.DELETE("/api/agents/{id}", { params: { path: { id } } }));
}
