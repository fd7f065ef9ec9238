// What each tab of a project's page shows.

import { Download04Icon, GitBranchIcon } from "@hugeicons/core-free-icons";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Panel } from "~/components/ui/Panel";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { GrantSettings } from "~/features/approvals/GrantSettings";
import { Rules } from "~/features/approvals/Rules";
import { ScopedBudgets } from "~/features/budgets/ScopedBudgets";
import { downloadAction } from "~/features/files/downloadAction";
import { FileTree } from "~/features/files/FileTree";
import { InexactPastNotice } from "~/features/files/InexactPastNotice";
import { GitPanel } from "~/features/git/GitPanel";
import { DropCheckpointsButton } from "~/features/projects/DropCheckpointsButton";
import { OpenWorktrees } from "~/features/projects/OpenWorktrees";
import { ProjectMembers } from "~/features/projects/ProjectMembers";
import { ProjectChats } from "~/features/sessions/ProjectChats";
import { SessionLink } from "~/features/sessions/SessionLink";
import type { Schemas } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { formatUsage } from "~/lib/format";
import { ProjectCards, ProjectJobs } from "./ProjectWork";

interface Props {
  details: Schemas["ProjectDetails"];
  at: AsOf;
}

export function Overview({ details: { project, tokens, costUsd, uncostedRuns }, at }: Props): ReactNode {
  const { t } = useTranslation();
  const { id, name, archived, isRepository, instructions } = project;
  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-2">
      <div className="grid grid-cols-1 gap-4">
        <Panel title={t("places.chats")}>
          <ProjectChats projectId={id} at={at} />
        </Panel>
        {isRepository && (
          <OpenWorktrees projectId={id} at={at} renderChat={(key) => <SessionLink sessionKey={key} isTitleOnly />} />
        )}
        {instructions && (
          <Panel title={t("projects.fields.instructions")}>
            <p className="wrap-anywhere line-clamp-6 whitespace-pre-wrap text-muted">{instructions}</p>
          </Panel>
        )}
      </div>
      <div className="grid grid-cols-1 gap-4">
        <ProjectMembers projectId={id} at={at} />
        <ProjectCards project={project} at={at} />
        <ProjectJobs project={project} at={at} />
        <Panel title={t("projects.spend")}>
          {tokens > 0 || uncostedRuns > 0 ? (
            <p className="font-mono">{formatUsage(tokens, costUsd, uncostedRuns)}</p>
          ) : (
            <p className="text-muted">{t("projects.noSpend")}</p>
          )}
          <div className="grid grid-cols-1 gap-2">
            <ScopedBudgets target={{ scope: "project", scopeId: id, name }} at={at} canAdd={!archived} />
          </div>
        </Panel>
      </div>
    </div>
  );
}

export function Files({ details: { project }, at }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const scope = { projectId: project.id, at };
  const [downloadAll] = downloadAction(scope, { path: "", name: project.name, type: "folder" });
  const actions = (
    <div className="flex items-center gap-3">
      <Link to="/files" search={{ project: project.id }} className="text-link underline">
        {t("projects.openFiles")}
      </Link>
      {downloadAll && project.folderExists && (
        <Button icon={Download04Icon} onClick={downloadAll.run}>
          {downloadAll.label}
        </Button>
      )}
    </div>
  );

  return (
    <Panel title={t("screens.files")} action={actions}>
      <InexactPastNotice scope={scope} />
      <div>
        <FileTree
          folder=""
          scope={scope}
          actionsFor={(entry) => downloadAction(scope, entry)}
          onOpen={(path) => navigate({ to: "/files", search: { project: project.id, path } })}
        />
      </div>
    </Panel>
  );
}

export function Git({ details: { project }, at }: Props): ReactNode {
  const { t } = useTranslation();
  if (at !== undefined) return <EmptyState icon={GitBranchIcon} title={t("git.noPast")} />;
  if (project.isRepository) return <GitPanel projectId={project.id} />;
  return <EmptyState icon={GitBranchIcon} title={t("git.notRepository")} description={t("git.notRepositoryDetail")} />;
}

export function Safety({ details: { project }, at }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="grid max-w-4xl grid-cols-1 gap-8">
      <Rules projectId={project.id} at={at} />
      <GrantSettings projectId={project.id} at={at} renderSession={(key) => <SessionLink sessionKey={key} />} />
      {at === undefined && (
        <AdminsOnly>
          <section>
            <SectionHeader title={t("screens.checkpoints")} subtitle={t("checkpoints.lead")} />
            <DropCheckpointsButton project={project} />
          </section>
        </AdminsOnly>
      )}
    </div>
  );
}
