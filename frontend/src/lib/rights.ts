// What the signed-in person's role allows. The server decides; these keep what it would refuse off the screen.

import { useAsOf } from "./asOf";
import { MODES, type Mode } from "./modes";
import type { Role } from "./people";
import { usePerson } from "./people";
import { useProject } from "./projects";

const FEWEST_RIGHTS_FIRST: Role[] = ["viewer", "member", "admin", "owner"];

export function hasRole(role: Role, required: Role | null | undefined): boolean {
  return FEWEST_RIGHTS_FIRST.indexOf(role) >= FEWEST_RIGHTS_FIRST.indexOf(required ?? "viewer");
}

/** Nothing can be changed in the past, or by a viewer. */
export function useIsReadOnly(): boolean {
  const { canAct } = usePerson();
  return useAsOf() !== undefined || !canAct;
}

/** A member stays in the sandbox, and cannot loosen a project's mode. */
export function useAllowedModes(projectId?: string | null): Mode[] {
  const { isAdmin } = usePerson();
  const loosest = useProject(projectId)?.mode ?? "workspace";
  return isAdmin ? [...MODES] : MODES.slice(0, MODES.indexOf(loosest) + 1).filter((mode) => mode !== "full");
}
