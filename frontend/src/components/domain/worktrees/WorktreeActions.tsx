import { GitMergeIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { showToast } from "~/components/ui/Toasts";
import { ApiError, api, call } from "~/lib/api/client";
import type { Worktree } from "./queries";
import { RequestChangesDialog } from "./RequestChangesDialog";

type Verdict = "merge" | "discard" | "resolve";

interface Decision {
  verdict: Verdict;
  /** The user has agreed to lose what would be deleted with the worktree. */
  confirm?: boolean;
}

/** What can be decided about an open worktree. */
export function WorktreeActions({ worktree }: { worktree: Worktree }): ReactNode {
  const { t } = useTranslation();
  const [isRequesting, setRequesting] = useState(false);
  const params = { path: { id: worktree.id } };

  const send = async ({ verdict, confirm = false }: Decision): Promise<void> => {
    if (verdict === "merge") await call(api.POST("/api/worktrees/{id}/merge", { params, body: { confirm } }));
    if (verdict === "discard") await call(api.POST("/api/worktrees/{id}/discard", { params, body: { confirm } }));
    if (verdict === "resolve") await call(api.POST("/api/worktrees/{id}/resolve", { params }));
    showToast({ title: t(`worktrees.done.${verdict}`, { branch: worktree.baseBranch ?? "" }) }, 4000);
  };

  const decide = useMutation({ mutationFn: send });
  const code = decide.error instanceof ApiError ? decide.error.code : undefined;
  const hasConflicts = code === "merge_conflicts";
  const hasUnmergedWork = code === "worktree_has_work";
  const hasIgnoredFiles = code === "worktree_has_ignored_files";
  const removal = decide.variables?.verdict === "merge" ? "merge" : "discard";
  const propsFor = (verdict: Verdict) => ({
    ignoreDoubleClick: true,
    disabled: decide.isPending,
    onClick: () => decide.mutate({ verdict }),
  });

  return (
    <div className="grid grid-cols-1 gap-2">
      <div className="flex flex-wrap gap-2">
        <Button variant="attention" icon={GitMergeIcon} {...propsFor("merge")}>
          {t("worktrees.merge")}
        </Button>
        <Button disabled={decide.isPending} onClick={() => setRequesting(true)}>
          {t("tasks.requestChanges")}
        </Button>
        <Button variant="danger" {...propsFor("discard")}>
          {t("worktrees.discard")}
        </Button>
      </div>
      {hasConflicts && (
        <Notice
          tone="error"
          title={t("worktrees.conflicts")}
          detail={decide.error?.message}
          actions={<Button {...propsFor("resolve")}>{t("worktrees.resolve")}</Button>}
        />
      )}
      {!hasConflicts && !hasUnmergedWork && !hasIgnoredFiles && <FormError>{decide.error?.message}</FormError>}
      {hasUnmergedWork && (
        <ConfirmDialog
          label={t("worktrees.discardAsk")}
          action={t("worktrees.discard")}
          effect={t("worktrees.discardEffect", { branch: worktree.branch })}
          run={() => send({ verdict: "discard", confirm: true })}
          onClose={decide.reset}
        />
      )}
      {hasIgnoredFiles && (
        <ConfirmDialog
          label={t("worktrees.ignoredAsk")}
          action={t(`worktrees.deleteAnd.${removal}`)}
          effect={decide.error?.message ?? ""}
          // Through `decide`, so that a conflict is still offered to the agent.
          run={() => decide.mutateAsync({ verdict: removal, confirm: true })}
          onClose={decide.reset}
        />
      )}
      {isRequesting && <RequestChangesDialog worktree={worktree} onClose={() => setRequesting(false)} />}
    </div>
  );
}
