import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Navigate, useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NoBackendNotice } from "~/app/requirements";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { Supervision } from "~/features/approvals/Supervision";
import { budgetsQuery } from "~/features/budgets/queries";
import { templatesQuery } from "~/features/crews/queries";
import { DispatchHistory } from "~/features/dispatches/DispatchHistory";
import { dispatchQuery } from "~/features/dispatches/queries";
import { GoalForm } from "~/features/missions/GoalForm";
import { valuesFromMission, valuesFromTemplate } from "~/features/missions/missionValues";
import { missionsQuery } from "~/features/missions/queries";
import type { Schemas } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { translateTemplate } from "~/lib/builtInTranslations";
import { MissionView } from "./MissionView";
import { useRoster } from "./useRoster";

/** The `mission` parameter that shows the form. With no parameter, the page opens a running mission if there is one. */
const NEW_MISSION = "new";

function MissionLauncher({ missions }: { missions: Schemas["DispatchSummary"][] }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { at, template, like } = useSearch({ from: "/conductor" });
  const { agents, backends } = useRoster();
  const templates = useQuery(templatesQuery).data?.map(translateTemplate);
  const open = (mission: string): void => void navigate({ to: "/conductor", search: { mission } });
  const chosen = templates?.find(({ id }) => id === template);
  const earlier = useQuery({ ...dispatchQuery(like ?? ""), enabled: !!like }).data;
  const budgets = useQuery({ ...budgetsQuery(), enabled: !!like }).data;
  const copiedValues = earlier && budgets && valuesFromMission(earlier, agents, budgets);
  const start = chosen ? valuesFromTemplate(chosen) : copiedValues;

  return (
    <>
      {at === undefined && (!like || copiedValues) && (
        <GoalForm
          key={template ?? like}
          initialValues={start}
          source={template ?? like}
          templates={
            templates?.filter(({ templateType, isBuiltIn }) => templateType === "conductor" && isBuiltIn) ?? []
          }
          backends={backends}
          supervision={(backend) => <Supervision backend={backend} />}
          onStarted={open}
        />
      )}
      <section className="mt-2">
        <SectionHeader title={t("conductor.history")} subtitle={missions.length === 0 && t("conductor.noMissions")} />
        {missions.length > 0 && (
          <DispatchHistory label={t("conductor.history")} dispatches={missions} onOpen={({ id }) => open(id)} />
        )}
      </section>
    </>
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
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { at, mission, template, like } = useSearch({ from: "/conductor" });
  const missions = useQuery(missionsQuery(at));
  const isOpen = !!mission && mission !== NEW_MISSION;

  const withoutOpenMission = (list: Schemas["DispatchSummary"][]): ReactNode => {
    if (mission || template || like) return <MissionLauncher missions={list} />;
    const running = list.find(({ status }) => status === "running");
    return (
      !missions.isFetching && <Navigate to="/conductor" search={{ mission: running?.id ?? NEW_MISSION }} replace />
    );
  };

  const add = isOpen && (
    <Button
      icon={Add01Icon}
      onClick={() => navigate({ to: "/conductor", search: { mission: NEW_MISSION, at: undefined } })}
    >
      {t("conductor.new")}
    </Button>
  );

  return (
    <Page wide title={t("screens.conductor")} actions={add}>
      <NoBackendNotice />
      {isOpen ? <Mission id={mission} /> : <QueryState query={missions}>{withoutOpenMission}</QueryState>}
    </Page>
  );
}
