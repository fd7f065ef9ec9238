import { queryOptions } from "@tanstack/react-query";
import i18next from "i18next";
import { api, call, type Schemas } from "~/lib/api";
import { exact } from "~/lib/exact";
import { following } from "~/lib/queries";

export type Approval = Schemas["Approval"];

export const pendingQuery = queryOptions({
  queryKey: ["approvals", "pending"],
  queryFn: () => call(api.GET("/api/approvals", { params: { query: { status: "pending" } } })),
  select: (list) => list.approvals,
  meta: following("approval."),
});

export const settledQuery = queryOptions({
  queryKey: ["approvals", "latest"],
  queryFn: () => call(api.GET("/api/approvals", { params: { query: { limit: 20 } } })),
  select: (list) => list.approvals.filter(({ status }) => status !== "pending").toReversed(),
  meta: following("approval."),
});

export function folderName(folder: string): string {
  return folder === "." ? i18next.t("approvals.startFolder") : exact(folder);
}

export function ruleWords({ effect, tool, pattern }: Schemas["Terms"]): string {
  return i18next.t("rules.words", { effect: i18next.t(`rules.effects.${effect}`), tool, pattern });
}

export const grantsQuery = queryOptions({
  queryKey: ["grants"],
  queryFn: () => call(api.GET("/api/grants")),
  select: (list) => list.grants,
  meta: following("grant.", "log.redacted"),
});

export function answer(id: string, choice: Schemas["Scope"] | "deny", pattern?: string): Promise<unknown> {
  const params = { path: { id } };
  return choice === "deny"
    ? call(api.POST("/api/approvals/{id}/deny", { params }))
    : call(
        api.POST("/api/approvals/{id}/approve", {
          params,
          body: { scope: choice, pattern: choice === "once" ? undefined : pattern },
        }),
      );
}

/** A gateway restarts without an event, so this polls while that is waited for. */
export function supervisionQuery(backend?: string) {
  return queryOptions({
    queryKey: ["supervision", backend],
    queryFn: async () => (await call(api.GET("/api/supervision", { params: { query: { backend } } }))).state,
    refetchInterval: ({ state }) => (/needs_restart|cannot_ask|disconnected/.test(state.data ?? "") ? 3000 : 60_000),
    meta: following("settings.", "plugin.", "config."),
    gcTime: 0,
  });
}

/** The name of the agent whose turn it is, if it has a persona. */
export function askerQuery(runId: string) {
  return queryOptions({
    queryKey: ["asker", runId],
    queryFn: async () => {
      const { agentId } = (await call(api.GET("/api/runs/{id}", { params: { path: { id: runId } } }))).run;
      const agents = agentId ? (await call(api.GET("/api/agents"))).agents : [];
      return agents.find(({ id }) => id === agentId)?.name ?? null;
    },
  });
}
