import { api, call } from "~/lib/api/client";
import type { MissionValues } from "./missionValues";
import { missionSettings } from "./settings";

/** Returns the mission's id. */
export async function startMission(
  { goal, personas, settings, projectId, worktrees }: MissionValues,
  headers: Record<string, string>,
): Promise<string> {
  const { stepMinutes, limitUsd, limitTokens, mode, ...rest } = { ...missionSettings.get(), ...settings };
  const body = {
    ...rest,
    goal,
    personas,
    ...(projectId && { projectId, worktrees, projectsDir: undefined }),
    mode: mode || undefined,
    stepTimeoutSeconds: stepMinutes ? Math.round(Number(stepMinutes) * 60) : undefined,
    limitUsd: limitUsd ? Number(limitUsd) : undefined,
    limitTokens: limitTokens ? Math.round(Number(limitTokens)) : undefined,
  };
  return (await call(api.POST("/api/conductor-spawn", { headers, body }))).missionId;
}
