// Starts a replay, and opens its comparison.

import { useNavigate } from "@tanstack/react-router";
import { api, call, type Schemas } from "~/lib/api/client";
import type { Run } from "./queries";

/** An empty text is the default. */
export type Target = Record<"backend" | "model" | "agentId", string>;

export function targetOf({ backend, model, agentId }: Run): Target {
  return { backend, model: model ?? "", agentId: agentId ?? "" };
}

/**
 * A model is named even if it is the turn's own, because that turn may have taken a default that has changed since. One
 * that the backend does not list would be refused, so it is left to the server.
 */
export function targetFields(original: Run, target: Target, listedModels: string[]): Schemas["NewReplay"] {
  const { backend, model, agentId } = target;
  const isOwnBackend = backend === original.backend;
  const isOwnUnlistedModel = isOwnBackend && model === original.model && !listedModels.includes(model);
  return {
    backendOverride: isOwnBackend ? undefined : backend,
    model: isOwnUnlistedModel ? undefined : model,
    agentId,
  };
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
