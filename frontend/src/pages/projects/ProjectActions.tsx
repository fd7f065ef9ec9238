import {
  Add01Icon,
  Archive02Icon,
  ComputerTerminal01Icon,
  GitBranchIcon,
  PencilEdit02Icon,
} from "@hugeicons/core-free-icons";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { NEW_SESSION } from "~/features/chat/queries";
import { useArchiving } from "~/features/projects/useArchiving";
import { usePerson } from "~/lib/people";
import type { Project } from "~/lib/projects";

/** The buttons in the header of a project's page. */
export function ProjectActions({ project, onEdit }: { project: Project; onEdit: () => void }): ReactNode {
  const { t } = useTranslation();
  const { isAdmin, canAct } = usePerson();
  const navigate = useNavigate();
  const { id, archived, folderExists, isRepository } = project;
  const archiving = useArchiving(id);
  const takesWork = canAct && !archived && folderExists;
  const startChat = (worktree?: true): void =>
    void navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW_SESSION }, search: { project: id, worktree } });

  const actions: (Action | false)[] = [
    takesWork &&
      isRepository && { label: t("projects.chatInWorktree"), icon: GitBranchIcon, run: () => startChat(true) },
    isAdmin &&
      folderExists && {
        label: t("screens.terminal"),
        icon: ComputerTerminal01Icon,
        run: () => navigate({ to: "/terminal", search: { project: id } }),
      },
    isAdmin && { label: t("projects.edit"), icon: PencilEdit02Icon, run: onEdit },
    isAdmin && !archived && { label: t("projects.archive"), icon: Archive02Icon, run: () => archiving.mutate(true) },
  ];

  return (
    <>
      {takesWork && (
        <Button variant="primary" icon={Add01Icon} onClick={() => startChat()}>
          {t("projects.chatHere")}
        </Button>
      )}
      {isAdmin && archived && (
        <Button variant="primary" disabled={archiving.isPending} onClick={() => archiving.mutate(false)}>
          {t("projects.restore")}
        </Button>
      )}
      {actions.some(Boolean) && (
        <MenuButton label={t("projects.actions")} actions={actions.filter((action) => !!action)} />
      )}
    </>
  );
}
