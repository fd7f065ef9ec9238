// The options of a crew run, and the request that starts one.

import { api, call, type Schemas } from "~/lib/api/client";

export interface CrewRunOptions {
  /** Empty for the crew's usual way: its workflow if it has one, and otherwise all members at once. */
  strategy: Schemas["Strategy"] | "";
  /** A member's id, or `all`. */
  target: string;
  minutes: string;
  reviewTask: boolean;
}

export const DEFAULT_CREW_RUN: CrewRunOptions = { strategy: "", target: "all", minutes: "30", reviewTask: false };

/** What the options mean for this crew. A draft may name a member or a workflow that has since been removed. */
export function resolveCrewRun(
  { crew, workflow }: Schemas["WholeCrew"],
  options: CrewRunOptions,
): { strategy: Schemas["Strategy"]; target: string } {
  const usual = workflow?.tasks.length ? "dag" : "parallel";
  const strategy = options.strategy === "" || options.strategy === "dag" ? usual : options.strategy;
  const isMember = crew.members.some(({ id }) => id === options.target);
  return { strategy, target: strategy !== "dag" && isMember ? options.target : "all" };
}

/** Returns the crew run's id. */
export async function startCrewRun(
  task: string,
  details: Schemas["WholeCrew"],
  options: CrewRunOptions,
  headers: Record<string, string>,
): Promise<string> {
  const { reviewTask, minutes } = options;
  const body = { task, reviewTask, ...resolveCrewRun(details, options), stepTimeoutSeconds: Number(minutes) * 60 };
  const params = { path: { id: details.crew.id } };
  return (await call(api.POST("/api/crews/{id}/dispatch", { params, headers, body }))).dispatchId;
}
