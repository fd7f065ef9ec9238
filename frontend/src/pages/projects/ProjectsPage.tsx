import { Add01Icon, FolderLibraryIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { Page } from "~/app/shell/Page";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { ProjectDialog } from "~/features/projects/ProjectDialog";
import { ProjectList } from "~/features/projects/ProjectList";
import { useAsOf } from "~/lib/asOf";
import { usePerson } from "~/lib/people";
import { type Project, projectsQuery } from "~/lib/projects";
import { useRoster } from "~/pages/teams/useRoster";

const MIN_PROJECTS_TO_SEARCH = 8;

function Projects({ all }: { all: Project[] }): ReactNode {
  const { t } = useTranslation();
  const [search, setSearch] = useState("");
  const found = all.filter(({ name, path }) => `${name}\n${path}`.toLowerCase().includes(search.trim().toLowerCase()));
  const active = found.filter((project) => !project.archived);
  const archived = found.filter((project) => project.archived);

  return (
    <>
      {all.length >= MIN_PROJECTS_TO_SEARCH && (
        <SearchField label={t("projects.search")} value={search} onChange={setSearch} />
      )}
      {found.length === 0 && <p className="text-muted">{t("palette.empty")}</p>}
      {active.length > 0 && <ProjectList projects={active} />}
      {archived.length > 0 && (
        <section>
          <SectionHeader title={t("projects.archived")} subtitle={t("projects.archivedDetail")} />
          <ProjectList projects={archived} />
        </section>
      )}
    </>
  );
}

export function ProjectsPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const at = useAsOf();
  const roster = useRoster();
  const { isAdmin } = usePerson();
  const [isCreating, setCreating] = useState(false);
  useRequestedActions({ [t("projects.new")]: () => setCreating(true) });

  const add = at === undefined && (
    <AdminsOnly>
      <Button variant="primary" icon={Add01Icon} onClick={() => setCreating(true)}>
        {t("projects.new")}
      </Button>
    </AdminsOnly>
  );

  return (
    <Page actions={add}>
      <QueryState query={useQuery({ ...projectsQuery(at), staleTime: 0 })}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState
              icon={FolderLibraryIcon}
              title={t("projects.empty")}
              description={t(isAdmin ? "projects.emptyDetail" : "members.noProjects")}
            />
          ) : (
            <Projects all={all} />
          )
        }
      </QueryState>
      {isCreating && (
        <ProjectDialog
          {...roster}
          onSaved={({ id }) => navigate({ to: "/projects/$id", params: { id } })}
          onClose={() => setCreating(false)}
        />
      )}
    </Page>
  );
}
