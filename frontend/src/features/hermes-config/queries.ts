import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn, refresh } from "~/lib/api/queries";
import { isRecord } from "~/lib/json";

const meta = refetchOn("config.", "revision.", "provider.", "gateway.");

export function configQuery(profile?: string) {
  return queryOptions({
    queryKey: ["hermes-config", profile],
    queryFn: () => call(api.GET("/api/hermes-config", { params: { query: { profile } } })),
    staleTime: 0,
    meta,
  });
}

export async function updateConfig(
  profile: string | undefined,
  body: Schemas["ConfigPatch"],
  headers?: Record<string, string>,
): Promise<void> {
  await call(api.PATCH("/api/hermes-config", { params: { query: { profile } }, headers, body }));
  await refresh(configQuery(profile).queryKey);
}

export function valueAt(config: unknown, path: string[]): unknown {
  return path.reduce((value, name) => (isRecord(value) ? value[name] : undefined), config);
}

/** A patch that sets one value. Null removes it. */
export function patchAt([name = "", ...rest]: string[], value: unknown): Record<string, unknown> {
  return { [name]: rest.length > 0 ? patchAt(rest, value) : value };
}

export function mcpQuery(profile?: string) {
  return queryOptions({
    queryKey: ["mcp", profile],
    queryFn: async () => {
      const { ok, servers, message } = await call(api.GET("/api/mcp/servers", { params: { query: { profile } } }));
      return ok ? servers : Promise.reject(new Error(message ?? ""));
    },
    meta,
  });
}

/** Polls, because no event is recorded when an MCP server connects or fails. */
export function mcpStatusQuery(profile?: string) {
  return queryOptions({
    queryKey: ["mcp-status", profile],
    queryFn: async () => (await call(api.GET("/api/mcp/status", { params: { query: { profile } } }))).servers,
    refetchInterval: 5000,
    staleTime: 0,
    meta,
  });
}
