import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ChangeReview } from "~/components/domain/changes/ChangeReview";
import { QueryState } from "~/components/ui/QueryState";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { showToast } from "~/components/ui/Toasts";
import { useAsOf } from "~/lib/asOf";
import { usePerson } from "~/lib/people";
import { fetchWorktreeDiff, requestChanges, type Worktree, worktreeDiffQuery } from "./queries";
import { WorktreeActions } from "./WorktreeActions";

const TONES = { requested: "idle", open: "attention", merged: "complete", discarded: "idle" } as const;

function WorktreeDiff({ worktree: { id, projectId } }: { worktree: Worktree }): ReactNode {
  const { t } = useTranslation();
  const sendComments = async (message: string): Promise<void> => {
    await requestChanges(id, message);
    showToast({ title: t("worktrees.sent") }, 4000);
  };

  return (
    <QueryState query={useQuery(worktreeDiffQuery(id))}>
      {(list) =>
        list.changes.length === 0 ? (
          <p className="text-muted">{t("worktrees.noChanges")}</p>
        ) : (
          <ChangeReview
            list={list}
            loadFile={(path) => fetchWorktreeDiff(id, path)}
            projectId={projectId}
            worktreeId={id}
            onComments={sendComments}
          />
        )
      }
    </QueryState>
  );
}

/** A worktree's state and, while it is open, its diff with the decisions about it. */
export function WorktreeReview({ worktree }: { worktree: Worktree }): ReactNode {
  const { t } = useTranslation();
  const isPast = useAsOf() !== undefined;
  const { id, projectId, state, branch, baseBranch, commit } = worktree;
  const { canAct } = usePerson();
  const canDecide = state === "open" && !isPast && canAct;

  return (
    <div className="grid min-w-0 grid-cols-1 content-start gap-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs">
        <StatusBadge tone={TONES[state]}>{t(`worktrees.states.${state}`)}</StatusBadge>
        <code className="wrap-anywhere text-muted">{baseBranch ? `${branch} → ${baseBranch}` : branch}</code>
        {state === "merged" && <code className="text-muted">{commit?.slice(0, 8)}</code>}
        {canDecide && (
          <Link to="/files" search={{ project: projectId, worktree: id }} className="text-link underline">
            {t("worktrees.browse")}
          </Link>
        )}
      </div>
      {state === "requested" && <p className="text-muted">{t("worktrees.notMade")}</p>}
      {state === "open" && isPast && <p className="text-muted">{t("worktrees.noPast")}</p>}
      {canDecide && <WorktreeActions worktree={worktree} />}
      {canDecide && <WorktreeDiff worktree={worktree} />}
    </div>
  );
}
