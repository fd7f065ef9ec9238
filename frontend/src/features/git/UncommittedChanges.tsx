import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { ChangeReview } from "~/components/domain/changes/ChangeReview";
import { MembersOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { fetchGitDiff, gitDiffQuery, gitStatusQuery } from "./queries";

const VIEWS = ["all", "staged"] as const;

/** The diff against the last commit, with the buttons that stage and unstage. */
export function UncommittedChanges({
  projectId: id,
  files,
}: {
  projectId: string;
  files: Schemas["GitFile"][];
}): ReactNode {
  const { t } = useTranslation();
  const [view, setView] = useState<(typeof VIEWS)[number]>("all");
  const onlyStaged = view === "staged";
  const diff = useQuery(gitDiffQuery(id, onlyStaged));
  const statusByPath = useMemo(() => new Map(files.map((file) => [file.path, file])), [files]);

  const stage = useMutation({
    mutationFn: (body: Schemas["Staging"]) =>
      call(api.POST("/api/projects/{id}/git/stage", { params: { path: { id } }, body })),
    onSuccess: () => refresh(gitStatusQuery(id).queryKey),
  });

  const fileActions = ({ path, from }: Schemas["ChangedFile"]): ReactNode => {
    const statuses = [from, path].flatMap((name) => statusByPath.get(name ?? "") ?? []);
    const isStaged = statuses.some(({ staged }) => staged);
    // A file past the end of a truncated status can still be staged.
    const willStage = !onlyStaged && (!isStaged || statuses.some(({ unstaged }) => unstaged));
    // Git refuses to stage a path that is neither in the folder nor in the index, as a staged rename's old one is.
    const paths = [...(from && (!willStage || statusByPath.get(from)?.unstaged) ? [from] : []), path];
    return (
      <>
        {statuses.some(({ conflicted }) => conflicted) && <StatusBadge tone="error">{t("git.conflicted")}</StatusBadge>}
        {isStaged && !onlyStaged && (
          <StatusBadge tone={willStage ? "warning" : "complete"}>
            {t(willStage ? "git.partlyStaged" : "git.views.staged")}
          </StatusBadge>
        )}
        <MembersOnly>
          <Button
            ignoreDoubleClick
            aria-label={t(willStage ? "git.stageNamed" : "git.unstageNamed", { path })}
            onClick={() => stage.mutate({ paths, staged: willStage })}
          >
            {t(willStage ? "git.stage" : "git.unstage")}
          </Button>
        </MembersOnly>
      </>
    );
  };

  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <div className="mr-auto">
          <SegmentedControl
            label={t("editor.view")}
            choices={VIEWS.map((name) => [name, t(`git.views.${name}`)])}
            value={view}
            onChange={setView}
          />
        </div>
        <MembersOnly>
          <div className="flex gap-2">
            <Button
              disabled={stage.isPending || !files.some(({ unstaged, conflicted }) => unstaged || conflicted)}
              onClick={() => stage.mutate({ staged: true })}
            >
              {t("git.stageAll")}
            </Button>
            <Button
              disabled={stage.isPending || !files.some(({ staged }) => staged)}
              onClick={() => stage.mutate({ staged: false })}
            >
              {t("git.unstageAll")}
            </Button>
          </div>
        </MembersOnly>
      </div>
      <FormError>{stage.error?.message}</FormError>
      <QueryState query={diff}>
        {(list) =>
          list.changes.length === 0 ? (
            <p className="text-muted">{t(onlyStaged ? "git.stageFirst" : "git.onlyInIndex")}</p>
          ) : (
            <ChangeReview
              key={view}
              list={list}
              loadFile={(path) => fetchGitDiff(id, onlyStaged, path)}
              projectId={id}
              fileActions={fileActions}
            />
          )
        }
      </QueryState>
    </>
  );
}
