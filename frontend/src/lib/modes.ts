// The modes, and what holds when one is asked of a backend.

import type { Schemas } from "~/lib/api/client";

export type Mode = Schemas["Mode"];
export type Confinement = Schemas["Confinement"];

/** From the strictest to the loosest. */
export const MODES = ["plan", "ask", "workspace", "full"] as const satisfies Mode[];

export function asMode(text: string | null | undefined): Mode | null {
  return MODES.find((mode) => mode === text) ?? null;
}

/** What would hold for work that does not exist yet. For a session, the server gives its `confinement`. */
export function confinementOn(
  { confinement, enforceableModes }: Pick<Schemas["Backend"], "confinement" | "enforceableModes">,
  chosen: Mode | null | undefined,
): Confinement {
  if (!chosen || confinement === "no_tools" || confinement === "unknown") return confinement;
  if (chosen === "full" || enforceableModes.includes(chosen)) return chosen;
  return chosen === "workspace" && enforceableModes.includes("ask") ? "ask" : "refused";
}
