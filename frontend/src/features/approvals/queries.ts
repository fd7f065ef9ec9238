import { queryOptions } from "@tanstack/react-query";
import i18next from "i18next";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";
import { revealHiddenChars } from "~/lib/hiddenChars";

export type Approval = Schemas["Approval"];

export const pendingApprovalsQuery = queryOptions({
  queryKey: ["approvals", "pending"],
  queryFn: () => call(api.GET("/api/approvals", { params: { query: { status: "pending" } } })),
  select: (list) => list.approvals,
  meta: refetchOn("approval."),
});

export const settledApprovalsQuery = queryOptions({
  queryKey: ["approvals", "latest"],
  queryFn: () => call(api.GET("/api/approvals", { params: { query: { limit: 20 } } })),
  select: (list) => list.approvals.filter(({ status }) => status !== "pending").toReversed(),
  meta: refetchOn("approval."),
});

export const pendingQuestionsQuery = queryOptions({
  queryKey: ["questions", "pending"],
  queryFn: () => call(api.GET("/api/questions", { params: { query: { status: "pending" } } })),
  select: (list) => list.questions,
  meta: refetchOn("question."),
});

export const settledQuestionsQuery = queryOptions({
  queryKey: ["questions", "latest"],
  queryFn: () => call(api.GET("/api/questions", { params: { query: { limit: 10 } } })),
  select: (list) => list.questions.filter(({ status }) => status !== "pending"),
  meta: refetchOn("question."),
});

export function folderName(folder: string): string {
  return folder === "." ? i18next.t("approvals.startFolder") : revealHiddenChars(folder);
}

export function describeRule({ effect, tool, pattern }: Schemas["RuleSpec"]): string {
  return i18next.t("rules.words", { effect: i18next.t(`rules.effects.${effect}`), tool, pattern });
}

/** With `projectId`, only those that were given in that project's chats. */
export function grantsQuery(projectId?: string, at?: AsOf) {
  return queryOptions({
    queryKey: ["grants", projectId, at],
    queryFn: () => call(api.GET("/api/grants", { params: { query: { projectId, at: at?.toString() } } })),
    select: (list) => list.grants,
    meta: refetchOn("grant.", "log.redacted"),
    ...asOfOptions(at),
  });
}

export function answerApproval(
  id: string,
  choice: Schemas["ApprovalScope"] | "deny",
  { pattern, reason }: { pattern?: string; reason?: string },
): Promise<unknown> {
  const params = { path: { id } };
  return choice === "deny"
    ? call(api.POST("/api/approvals/{id}/deny", { params, body: { reason } }))
    : call(
        api.POST("/api/approvals/{id}/approve", {
          params,
          body: { scope: choice, pattern: choice === "once" ? undefined : pattern },
        }),
      );
}

/** A gateway restart records no event, so this polls quickly while one is awaited. */
export function supervisionQuery(backend?: string) {
  return queryOptions({
    queryKey: ["supervision", backend],
    queryFn: async () => (await call(api.GET("/api/supervision", { params: { query: { backend } } }))).state,
    refetchInterval: ({ state }) => (/needs_restart|disconnected/.test(state.data ?? "") ? 3000 : 60_000),
    meta: refetchOn("settings.", "plugin.", "config."),
    gcTime: 0,
  });
}

/** The name of the agent whose turn it is, if it has a persona. */
export function agentNameQuery(runId: string) {
  return queryOptions({
    queryKey: ["asker", runId],
    queryFn: async () => {
      const { agentId } = (await call(api.GET("/api/runs/{id}", { params: { path: { id: runId } } }))).run;
      const agents = agentId ? (await call(api.GET("/api/agents"))).agents : [];
      return agents.find(({ id }) => id === agentId)?.name ?? null;
    },
  });
}

/** The goal of the subagent that asks. */
export function subagentGoalQuery({ runId, sessionKey, subagent }: Approval) {
  return queryOptions({
    queryKey: ["subagent goal", runId, subagent],
    queryFn: async () => {
      const { run } = await call(api.GET("/api/runs/{id}", { params: { path: { id: runId } } }));
      const params = { path: { key: sessionKey }, query: { after: run.position - 1, limit: 1 } };
      const { turns } = await call(api.GET("/api/sessions/{key}/turns", { params }));
      return turns[0]?.subagents.find(({ key }) => key === subagent)?.goal ?? null;
    },
    enabled: !!subagent,
  });
}
