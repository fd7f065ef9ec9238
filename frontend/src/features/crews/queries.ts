import { queryOptions } from "@tanstack/react-query";
import i18next from "i18next";
import { refineStatus, type StatusLabel } from "~/components/domain/statusLabel";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Crew = Schemas["Crew"];
export type Member = Schemas["Member"];
export type Template = Schemas["Template"];

export const ROLES = ["coordinator", "executor", "reviewer", "specialist"] as const;
export const CATEGORIES = ["research", "engineering", "creative", "operations", "conductor"] as const;
export const CREW_TONES = { draft: "idle", active: "complete", paused: "warning", complete: "idle" } as const;
const MEMBER_TONES = { idle: "idle", running: "active", done: "complete", error: "error" } as const;

export function memberStatusLabel(member: Member): StatusLabel {
  if (!member.agentId) return { tone: "error", text: i18next.t("crews.agentDeleted") };
  return refineStatus(member, {
    tone: MEMBER_TONES[member.status],
    text: i18next.t(`crews.memberStates.${member.status}`),
  });
}

function paramsOf(id: string, at: AsOf): { path: { id: string }; query: { at?: string } } {
  return { path: { id }, query: { at: at?.toString() } };
}

export function crewsQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["crews", at],
    queryFn: async () => (await call(api.GET("/api/crews", { params: { query: { at: at?.toString() } } }))).crews,
    meta: refetchOn("crew.", "agent.", "run.", "approval.", "question."),
    ...asOfOptions(at),
  });
}

export function crewQuery(id: string, at?: AsOf) {
  const affectsCrew = refetchOn("crew.", "workflow.", "agent.", "run.", "dispatch.").follows;
  return queryOptions({
    queryKey: ["crew", id, at],
    queryFn: () => call(api.GET("/api/crews/{id}", { params: paramsOf(id, at) })),
    meta: { follows: (event) => affectsCrew(event) || !!event.sessionKey?.startsWith("crew-") },
    ...asOfOptions(at),
  });
}

export function usageQuery(id: string, at?: AsOf) {
  return queryOptions({
    queryKey: ["crew usage", id, at],
    queryFn: async () => (await call(api.GET("/api/crews/{id}/usage", { params: paramsOf(id, at) }))).usage,
    meta: { ...refetchOn("crew.", "run."), showsSpend: true },
    ...asOfOptions(at),
  });
}

export const templatesQuery = queryOptions({
  queryKey: ["templates"],
  queryFn: async () => (await call(api.GET("/api/crews/templates"))).templates,
  meta: refetchOn("template."),
});

export function changeCrew(id: string, body: Schemas["CrewFields"]): Promise<Schemas["OneCrew"]> {
  return call(api.PATCH("/api/crews/{id}", { params: { path: { id } }, body }));
}
