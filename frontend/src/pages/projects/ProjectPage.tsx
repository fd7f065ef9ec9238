import { FolderLibraryIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { ProjectChanges } from "~/features/projects/ProjectChanges";
import { ProjectDialog } from "~/features/projects/ProjectDialog";
import { projectQuery } from "~/features/projects/queries";
import { hasStatus, type Schemas } from "~/lib/api/client";
import { useRoster } from "~/pages/teams/useRoster";
import { ProjectActions } from "./ProjectActions";
import { Files, Git, Overview, Safety } from "./ProjectSections";

const TABS = ["overview", "files", "changes", "git", "safety"] as const;

export function ProjectPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const roster = useRoster();
  const { id } = useParams({ from: "/projects/$id" });
  const { at, tab: askedTab } = useSearch({ from: "/projects/$id" });
  const tab = TABS.find((name) => name === askedTab) ?? "overview";
  const [isEditing, setEditing] = useState(false);
  const query = useQuery(projectQuery(id, at));
  const project = query.data?.project;
  const canChange = at === undefined;

  if (hasStatus(query.error, 404)) {
    const toList = (
      <Link to="/projects" className="text-link underline">
        {t("projects.all")}
      </Link>
    );
    return (
      <Page>
        <EmptyState
          icon={FolderLibraryIcon}
          title={t(canChange ? "projects.gone" : "projects.notYet")}
          action={toList}
        />
      </Page>
    );
  }

  const content = (details: Schemas["ProjectDetails"]): ReactNode => {
    const { path, archived, folderExists } = details.project;
    const sections = {
      overview: <Overview details={details} at={at} />,
      files: <Files details={details} at={at} />,
      changes: <ProjectChanges projectId={id} at={at} />,
      git: <Git details={details} at={at} />,
      safety: <Safety details={details} at={at} />,
    };
    return (
      <>
        <div className="flex flex-wrap items-center justify-between gap-2">
          <SegmentedControl
            label={t("projects.sections")}
            choices={TABS.map((name) => [name, t(`projects.tabs.${name}`)])}
            value={tab}
            onChange={(tab) => navigate({ to: "/projects/$id", params: { id }, search: { tab }, replace: true })}
          />
          <code className="wrap-anywhere text-muted text-xs">{path}</code>
        </div>
        {archived && <Notice tone="info" title={t("projects.isArchived")} detail={t("projects.archivedDetail")} />}
        {!folderExists && canChange && (
          <Notice
            tone="error"
            title={t("projects.missingPath", { path })}
            detail={t("projects.missingDetail")}
            actions={
              <AdminsOnly>
                <Button onClick={() => setEditing(true)}>{t("projects.chooseFolder")}</Button>
              </AdminsOnly>
            }
          />
        )}
        {sections[tab]}
      </>
    );
  };

  return (
    <Page
      key={id}
      wide
      title={project?.name}
      actions={project && canChange && <ProjectActions project={project} onEdit={() => setEditing(true)} />}
    >
      <QueryState query={query}>{content}</QueryState>
      {isEditing && project && <ProjectDialog project={project} {...roster} onClose={() => setEditing(false)} />}
    </Page>
  );
}
