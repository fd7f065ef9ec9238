import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ProjectSelect } from "~/components/domain/ProjectSelect";
import { WorktreeCheckbox } from "~/components/domain/worktrees/WorktreeCheckbox";
import { useProject, useProjectChoices } from "~/lib/projects";

export interface ChatPlace {
  project?: string;
  worktree?: true;
}

/** Chooses where a new chat will work. */
export function NewChatPlace({
  place,
  onChange,
}: {
  place: ChatPlace;
  onChange: (place: ChatPlace) => void;
}): ReactNode {
  const { t } = useTranslation();
  const project = useProject(place.project);
  if (useProjectChoices(place.project).length === 0) return null;

  return (
    <div className="flex shrink-0 flex-wrap items-center gap-x-4 gap-y-1 border-line-subtle border-b px-4 py-2">
      <ProjectSelect
        className="max-w-56"
        value={place.project}
        onChange={(id) => onChange({ project: id || undefined })}
      />
      <WorktreeCheckbox
        projectId={place.project}
        checked={!!place.worktree}
        onChange={(on) => onChange({ project: place.project, worktree: on || undefined })}
      />
      {project?.folderExists && (
        <code className="min-w-0 flex-1 truncate text-right text-muted text-xs max-sm:hidden">{project.path}</code>
      )}
      {project && !project.folderExists && (
        <p className="wrap-anywhere text-warning text-xs">{t("projects.missingPath", { path: project.path })}</p>
      )}
    </div>
  );
}
