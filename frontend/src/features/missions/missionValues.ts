import type { Schemas } from "~/lib/api/client";
import type { MissionSettings } from "./settings";

/** Initial values from a template or an earlier mission. They do not change the remembered settings. */
export interface MissionValues {
  goal: string;
  personas: string[];
  settings: Partial<MissionSettings>;
  /** Empty for none. */
  projectId?: string;
  /** Each worker gets a worktree of the project. */
  worktrees?: boolean;
}

export function valuesFromTemplate({
  defaultGoal,
  defaultMembers,
  conductorConfig,
}: Schemas["Template"]): MissionValues {
  const { maxParallel, supervised } = conductorConfig ?? {};
  // A template can turn supervision on, but never off.
  const settings = { ...(maxParallel && { maxParallel }), ...(supervised && { supervised }) };
  return { goal: defaultGoal, personas: defaultMembers.map(({ persona }) => persona), settings };
}

/** Copies an earlier mission's goal, agents and settings, with its current budget limits. */
export function valuesFromMission(
  mission: Schemas["Dispatch"],
  agents: Schemas["Agent"][],
  budgets: Schemas["Budget"][],
): MissionValues {
  const { id, goal, settings, maxParallel, stepTimeoutSeconds } = mission;

  const lowestLimit = (limit: "limitUsd" | "limitTokens"): string => {
    const limits = budgets.flatMap((budget) => (budget.scopeId === id ? (budget[limit] ?? []) : []));
    return limits.length > 0 ? String(Math.min(...limits)) : "";
  };

  return {
    goal,
    projectId: settings?.projectId ?? "",
    worktrees: settings?.worktrees,
    personas: agents.filter(({ id }) => settings?.personas.includes(id)).map(({ name }) => name),
    settings: {
      backendOverride: settings?.backend ?? "",
      orchestratorModel: settings?.orchestratorModel ?? "",
      workerModel: settings?.workerModel ?? "",
      projectsDir: settings?.projectId ? "" : (settings?.projectsDir ?? ""),
      mode: settings?.mode ?? "",
      supervised: !!settings?.supervised,
      reviewPlan: !!settings?.reviewPlan,
      maxParallel,
      stepMinutes: String(stepTimeoutSeconds / 60),
      limitUsd: lowestLimit("limitUsd"),
      limitTokens: lowestLimit("limitTokens"),
    },
  };
}
