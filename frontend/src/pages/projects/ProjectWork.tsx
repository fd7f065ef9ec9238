// The cards and the jobs of a project.

import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { MembersOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { ListItem } from "~/components/ui/ListItem";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { crewsQuery } from "~/features/crews/queries";
import { JobDialog } from "~/features/jobs/JobDialog";
import { jobsQuery } from "~/features/jobs/queries";
import { describeSchedule } from "~/features/jobs/scheduleText";
import { NewCardDialog } from "~/features/tasks/NewCardDialog";
import { projectCardsQuery } from "~/features/tasks/queries";
import type { AsOf } from "~/lib/asOf";
import type { Project } from "~/lib/projects";
import { useRoster } from "~/pages/teams/useRoster";

const MAX_CARDS = 8;

interface Props {
  project: Project;
  at: AsOf;
}

export function ProjectCards({ project: { id: projectId, archived }, at }: Props): ReactNode {
  const { t } = useTranslation();
  const { agents } = useRoster();
  const [isCreating, setCreating] = useState(false);
  const add = at === undefined && !archived && (
    <MembersOnly>
      <Button icon={Add01Icon} onClick={() => setCreating(true)}>
        {t("tasks.new")}
      </Button>
    </MembersOnly>
  );

  return (
    <Panel title={t("screens.tasks")} action={add}>
      <QueryState query={useQuery(projectCardsQuery(projectId, at))}>
        {(cards) =>
          cards.length === 0 ? (
            <p className="text-muted">{t("projects.noCards")}</p>
          ) : (
            <>
              <div className="-mx-3">
                {cards.slice(0, MAX_CARDS).map(({ id, title, column }) => (
                  <ListItem
                    key={id}
                    dense
                    to="/tasks/$id"
                    params={{ id }}
                    search={{ project: projectId }}
                    label={title}
                    trailing={<span className="text-muted text-xs">{t(`tasks.columns.${column}`)}</span>}
                  />
                ))}
              </div>
              <Link to="/tasks" search={{ project: projectId }} className="self-start text-link text-xs underline">
                {t("projects.onBoard", { cards: cards.length })}
              </Link>
            </>
          )
        }
      </QueryState>
      {isCreating && (
        <NewCardDialog
          initialValues={{ projectId }}
          agentNames={agents.map(({ name }) => name)}
          onClose={() => setCreating(false)}
        />
      )}
    </Panel>
  );
}

export function ProjectJobs({ project: { id: projectId, archived }, at }: Props): ReactNode {
  const { t } = useTranslation();
  const [isCreating, setCreating] = useState(false);
  const roster = { ...useRoster(), crews: useQuery({ ...crewsQuery(), enabled: isCreating }).data ?? [] };
  const jobs = useQuery({ ...jobsQuery(at), select: (all) => all.filter((job) => job.projectId === projectId) });
  const close = (): void => setCreating(false);
  const add = at === undefined && !archived && (
    <MembersOnly>
      <Button icon={Add01Icon} onClick={() => setCreating(true)}>
        {t("jobs.new")}
      </Button>
    </MembersOnly>
  );

  return (
    <Panel title={t("screens.jobs")} action={add}>
      <QueryState query={jobs}>
        {(jobs) =>
          jobs.length === 0 ? (
            <p className="text-muted">{t("projects.noJobs")}</p>
          ) : (
            <div className="-mx-3 max-h-96 overflow-y-auto">
              <ShowMoreList items={jobs}>
                {({ id, name, schedule, timezone }) => (
                  <ListItem
                    key={id}
                    to="/jobs"
                    search={{ open: id }}
                    label={name}
                    description={describeSchedule(schedule, timezone)}
                  />
                )}
              </ShowMoreList>
            </div>
          )
        }
      </QueryState>
      {isCreating && <JobDialog projectId={projectId} roster={roster} onSaved={close} onClose={close} />}
    </Panel>
  );
}
