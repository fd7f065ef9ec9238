// Starts a replay, and opens its comparison.

import { useNavigate } from "@tanstack/react-router";
import { api, call, type Schemas } from "~/lib/api/client";
import type { Run } from "./queries";

/** An empty text is the default. */
export type Target = Record<"backend" | "model" | "agentId", string>;

export function targetOf({ backend, model, agentId }: Run): Target {
  return { backend, model: model ?? "", agentId: agentId ?? "" };
}

/** Nothing is named for the turn's own target, because its backend may not list the model that answered. */
export function targetFields(original: Run, { backend, model, agentId }: Target): Schemas["NewReplay"] {
  const own = targetOf(original);
  const isOwn = backend === own.backend && model === own.model && agentId === own.agentId;
  return isOwn ? {} : { backendOverride: backend, model, agentId };
}

export function startReplay(
  id: string,
  body: Schemas["NewReplay"],
  headers?: Record<string, string>,
): Promise<Schemas["ReplayStarted"]> {
  return call(api.POST("/api/runs/{id}/replay", { params: { path: { id } }, headers, body }));
}

export function useOpenReplay(): (started: Schemas["ReplayStarted"] | undefined) => void {
  const navigate = useNavigate();
  return (started) => {
    if (started) void navigate({ to: "/replays/$runId", params: { runId: started.runId }, search: { at: undefined } });
  };
}

export function hasSandbox(backend: Schemas["Backend"] | undefined): boolean {
  return !!backend?.capabilities.gate && backend.enforceableModes.includes("workspace");
}
