import { CheckmarkCircle02Icon, GitBranchIcon, Upload04Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly, MembersOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Icon } from "~/components/ui/Icon";
import { QueryState } from "~/components/ui/QueryState";
import { CommitForm } from "./CommitForm";
import { PushDialog } from "./PushDialog";
import { gitStatusQuery } from "./queries";
import { UncommittedChanges } from "./UncommittedChanges";

export function GitPanel({ projectId }: { projectId: string }): ReactNode {
  const { t } = useTranslation();
  const [isPushing, setPushing] = useState(false);

  return (
    <QueryState query={useQuery(gitStatusQuery(projectId))}>
      {({ branch, commit, upstream, ahead, behind, files, truncated }) => (
        <>
          <div className="flex items-center gap-3 rounded-lg border bg-card p-3">
            <Icon icon={GitBranchIcon} className="text-muted" />
            <div className="wrap-anywhere min-w-0 flex-1">
              <p className="font-mono">
                {branch ?? t("git.detached")} <span className="text-muted">{commit?.slice(0, 8)}</span>
              </p>
              <p className="text-muted text-xs">
                {upstream
                  ? t("git.distance", { upstream, ahead, behind })
                  : t(commit ? "git.noUpstream" : "git.noCommit")}
              </p>
            </div>
            {branch && commit && (
              <AdminsOnly>
                <Button icon={Upload04Icon} onClick={() => setPushing(true)}>
                  {t("git.pushEllipsis")}
                </Button>
              </AdminsOnly>
            )}
          </div>
          {files.length === 0 ? (
            <EmptyState icon={CheckmarkCircle02Icon} title={t("git.clean")} description={t("git.cleanDetail")} />
          ) : (
            <>
              <MembersOnly>
                <CommitForm projectId={projectId} files={files} />
              </MembersOnly>
              {truncated && <p className="text-warning">{t("git.truncated")}</p>}
              <UncommittedChanges projectId={projectId} files={files} />
            </>
          )}
          {isPushing && <PushDialog projectId={projectId} onClose={() => setPushing(false)} />}
        </>
      )}
    </QueryState>
  );
}
