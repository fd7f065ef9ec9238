import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Checkbox } from "~/components/ui/Fields";
import { useProject } from "~/lib/projects";

interface Props {
  projectId: string | null | undefined;
  checked: boolean;
  /** By default it speaks of one worktree. */
  label?: string;
  onChange: (checked: boolean) => void;
}

/** The choice of working in a worktree. It is offered only in a project that is a repository. */
export function WorktreeCheckbox({ projectId, label, ...checkbox }: Props): ReactNode {
  const { t } = useTranslation();
  return useProject(projectId)?.isRepository && <Checkbox label={label ?? t("worktrees.own")} {...checkbox} />;
}
