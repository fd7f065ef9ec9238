import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { WorktreeCheckbox } from "~/components/domain/worktrees/WorktreeCheckbox";
import { FormDialog } from "~/components/ui/Dialog";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import type { Session } from "./queries";

/** Moves a chat to another project, or into or out of a worktree. */
export function ChatProjectDialog({ session, onClose }: { session: Session; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const { key: sessionKey, projectId, worktreeId } = session;
  const form = useForm({
    draft: `chat-project/${sessionKey}`,
    about: sessionKey,
    saved: { projectId: projectId ?? "", worktree: !!worktreeId },
    save: ({ values, headers }) => call(api.PATCH("/api/sessions", { headers, body: { sessionKey, ...values } })),
    onSaved: onClose,
  });
  const { values } = form;
  const choose = (id: string): void => form.set({ projectId: id, worktree: id === projectId && !!worktreeId });

  return (
    <FormDialog label={t("projects.ofChat")} action={t("common.save")} form={form} onClose={onClose}>
      <ProjectField value={values.projectId} onChange={choose} />
      <WorktreeCheckbox
        projectId={values.projectId}
        checked={values.worktree}
        onChange={(worktree) => form.set({ worktree })}
      />
      <p className="text-muted">{t("projects.moveEffect")}</p>
      {worktreeId && form.isChanged && <p className="text-warning">{t("worktrees.leftOpen")}</p>}
      {projectId && (
        <div className="flex gap-4">
          <Link to="/projects/$id" params={{ id: projectId }} className="text-link underline" onClick={onClose}>
            {t("projects.open")}
          </Link>
          {!worktreeId && (
            <Link to="/files" search={{ project: projectId }} className="text-link underline" onClick={onClose}>
              {t("projects.openFiles")}
            </Link>
          )}
        </div>
      )}
    </FormDialog>
  );
}
