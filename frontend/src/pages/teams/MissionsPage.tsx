import { Rocket01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NoBackendNotice } from "~/app/requirements";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { FormError } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { agentsQuery } from "~/features/agents/queries";
import { budgetsQuery } from "~/features/budgets/queries";
import { crewsQuery, templatesQuery } from "~/features/crews/queries";
import { DispatchHistory } from "~/features/dispatches/DispatchHistory";
import { dispatchQuery, missionsAndCrewRunsQuery } from "~/features/dispatches/queries";
import { valuesFromMission, valuesFromTemplate } from "~/features/missions/missionValues";
import type { Schemas } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { translateTemplate } from "~/lib/builtInTranslations";
import { usePerson } from "~/lib/people";
import { useIsReadOnly } from "~/lib/rights";
import { StartWorkButton } from "~/pages/work/StartWorkButton";
import { StartWorkDialog } from "~/pages/work/StartWorkDialog";
import { MissionView } from "./MissionView";

/** The `mission` parameter that opens the form. */
const NEW_MISSION = "new";

/** The form for a mission, filled in from the template or the earlier mission that the address names. */
function NewMission({ template, like }: { template?: string; like?: string }): ReactNode {
  const navigate = useNavigate();
  const agents = useQuery(agentsQuery()).data;
  const templates = useQuery(templatesQuery);
  const earlier = useQuery({ ...dispatchQuery(like ?? ""), enabled: !!like });
  const budgets = useQuery({ ...budgetsQuery(), enabled: !!like }).data;
  const chosen = templates.data?.map(translateTemplate).find(({ id }) => id === template);
  const copied = earlier.data && agents && budgets && valuesFromMission(earlier.data, agents, budgets);
  if (like && !copied) return <FormError>{earlier.error?.message}</FormError>;
  if (template && templates.isPending) return null;

  return (
    <StartWorkDialog
      source={template ?? like}
      initialValues={{ who: "plan", ...(chosen ? valuesFromTemplate(chosen) : copied) }}
      onClose={() => navigate({ to: "/conductor", search: {}, replace: true })}
    />
  );
}

function MissionsAndCrewRuns(): ReactNode {
  const { t } = useTranslation();
  const { canAct } = usePerson();
  const at = useAsOf();
  const navigate = useNavigate();
  const query = useInfiniteQuery(missionsAndCrewRunsQuery(at));
  const crews = useQuery(crewsQuery(at)).data;

  const kindOf = ({ phase, crewId }: Schemas["DispatchSummary"]): string => {
    const name = crews?.find(({ id }) => id === crewId)?.name;
    if (phase) return t("work.mission");
    return name ? t("operations.inCrew", { name }) : t("work.crewRun");
  };

  const open = ({ id, phase }: Schemas["DispatchSummary"]): void =>
    void (phase
      ? navigate({ to: "/conductor", search: { mission: id } })
      : navigate({ to: "/dispatches/$id", params: { id } }));

  return (
    <QueryState query={query}>
      {(runs) => (
        <>
          {runs.length > 0 && (
            <DispatchHistory label={t("screens.conductor")} dispatches={runs} kindOf={kindOf} onOpen={open} />
          )}
          {runs.length === 0 && !query.hasNextPage && (
            <EmptyState
              icon={Rocket01Icon}
              title={t("work.noRuns")}
              description={canAct ? t("work.noRunsDetail") : undefined}
            />
          )}
          {query.hasNextPage && (
            <Button className="justify-self-start" disabled={query.isFetching} onClick={() => query.fetchNextPage()}>
              {t("common.more")}
            </Button>
          )}
        </>
      )}
    </QueryState>
  );
}

function Mission({ id }: { id: string }): ReactNode {
  return (
    <QueryState query={useQuery(dispatchQuery(id, useAsOf()))}>
      {(mission) => <MissionView key={mission.id} mission={mission} />}
    </QueryState>
  );
}

export function MissionsPage(): ReactNode {
  const { mission, template, like } = useSearch({ from: "/conductor" });
  const isOpen = !!mission && mission !== NEW_MISSION;
  const isStarting = !useIsReadOnly() && !isOpen && !!(mission || template || like);

  return (
    <Page wide actions={<StartWorkButton />}>
      <NoBackendNotice />
      {isStarting && <NewMission key={template ?? like} template={template} like={like} />}
      {isOpen ? <Mission id={mission} /> : <MissionsAndCrewRuns />}
    </Page>
  );
}
