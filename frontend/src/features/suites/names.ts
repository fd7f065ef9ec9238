// What the models and agents of a suite's grid are called.

import i18next from "i18next";
import type { Schemas } from "~/lib/api/client";

export type NamedAgent = Pick<Schemas["Agent"], "id" | "name">;

export function agentName(id: string, agents: NamedAgent[]): string {
  return agents.find((agent) => agent.id === id)?.name ?? i18next.t("suites.deletedAgent");
}

export function variantName({ model, agentId }: Schemas["Variant"], agents: NamedAgent[]): string {
  return [model, agentId && agentName(agentId, agents)].filter(Boolean).join(" · ") || i18next.t("suites.asRecorded");
}
