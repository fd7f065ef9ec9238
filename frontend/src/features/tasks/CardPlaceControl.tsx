import type { ReactNode } from "react";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { WorktreeCheckbox } from "~/components/domain/worktrees/WorktreeCheckbox";
import type { Form } from "~/lib/form";
import type { CardValues } from "./cardValues";

export const PLACE_FIELDS = ["projectId", "worktree"] as const;

/** The controls for where a card is worked on. */
export function CardPlaceControl({
  field,
  form,
}: {
  field: (typeof PLACE_FIELDS)[number];
  form: Form<CardValues>;
}): ReactNode {
  const { projectId, worktree } = form.values;
  return field === "projectId" ? (
    <ProjectField value={projectId} onChange={(id) => form.set({ projectId: id || null })} />
  ) : (
    <WorktreeCheckbox
      projectId={projectId}
      checked={worktree ?? true}
      onChange={(on) => form.set({ worktree: on ? null : false })}
    />
  );
}
