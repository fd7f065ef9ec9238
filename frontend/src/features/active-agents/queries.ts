import { queryOptions } from "@tanstack/react-query";
import i18next from "i18next";
import { refineStatus, type StatusLabel } from "~/components/domain/statusLabel";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type ActiveAgent = Schemas["OperatingAgent"];

/** Agents are listed in this order. */
export const STATES = ["working", "failed", "interrupted", "finished", "stopped", "idle"] as const;
export type AgentState = (typeof STATES)[number];

const TONES = {
  working: "active",
  failed: "error",
  interrupted: "warning",
  finished: "complete",
  stopped: "idle",
  idle: "idle",
} as const;

/** The API calls every agent that is not at work `offline`. Its last turn tells how its work ended. */
export function stateOf({ status, runStatus }: ActiveAgent): AgentState {
  if (status !== "offline") return ({ online: "working", error: "failed", unknown: "interrupted" } as const)[status];
  if (runStatus === "completed") return "finished";
  return runStatus === "cancelled" ? "stopped" : "idle";
}

export function agentStatusLabel(agent: ActiveAgent): StatusLabel {
  const state = stateOf(agent);
  return refineStatus(agent, { tone: TONES[state], text: i18next.t(`operations.states.${state}`) });
}

export function nameOf({ id, name }: ActiveAgent): string {
  return id.startsWith("conductor-") ? i18next.t("operations.orchestrator") : name;
}

export function activeAgentsQuery(at: AsOf) {
  return queryOptions({
    queryKey: ["operations", at],
    queryFn: async () => (await call(api.GET("/api/operations", { params: { query: { at: at?.toString() } } }))).agents,
    meta: {
      ...refetchOn("crew.", "agent.", "session.", "run.", "approval.", "question.", "message."),
      showsSpend: true,
    },
    ...asOfOptions(at),
  });
}
