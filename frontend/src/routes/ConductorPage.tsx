import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Navigate, useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Loaded } from "~/components/Loaded";
import { SectionHeader } from "~/components/SectionHeader";
import { Supervision } from "~/features/approvals/Supervision";
import { budgetsQuery } from "~/features/budgets/queries";
import { GoalForm, similarTo, startOf } from "~/features/conductor/GoalForm";
import { missionsQuery } from "~/features/conductor/queries";
import { templatesQuery } from "~/features/crews/queries";
import { History } from "~/features/dispatches/History";
import { dispatchQuery } from "~/features/dispatches/queries";
import type { Schemas } from "~/lib/api";
import { localised } from "~/lib/builtIn";
import { useAt } from "~/lib/moment";
import { MissionView } from "./MissionView";
import { NoBackend } from "./needs";
import { Page } from "./Page";
import { useRoster } from "./useRoster";

/** In the address, for the form. Without it, a running mission is picked up. */
const NEW = "new";

function Idle({ missions }: { missions: Schemas["DispatchSummary"][] }): ReactNode {
  const [{ t }, navigate, { at, template, like }] = [
    useTranslation(),
    useNavigate(),
    useSearch({ from: "/conductor" }),
  ];
  const [{ agents, backends }, templates] = [useRoster(), useQuery(templatesQuery).data?.map(localised)];
  const open = (mission: string): void => void navigate({ to: "/conductor", search: { mission } });
  const chosen = templates?.find(({ id }) => id === template);
  const earlier = useQuery({ ...dispatchQuery(like ?? ""), enabled: !!like }).data;
  const budgets = useQuery({ ...budgetsQuery(), enabled: !!like }).data;
  const again = earlier && budgets && similarTo(earlier, agents, budgets);
  const start = chosen ? startOf(chosen) : again;
  return (
    <>
      {at === undefined && (!like || again) && (
        <GoalForm
          key={template ?? like}
          start={start}
          source={template ?? like}
          starters={templates?.filter(({ templateType, isBuiltIn }) => templateType === "conductor" && isBuiltIn) ?? []}
          backends={backends}
          supervision={(backend) => <Supervision backend={backend} />}
          onStarted={open}
        />
      )}
      <section className="mt-2">
        <SectionHeader title={t("conductor.history")} subtitle={missions.length === 0 && t("conductor.noMissions")} />
        {missions.length > 0 && (
          <History label={t("conductor.history")} dispatches={missions} onOpen={({ id }) => open(id)} />
        )}
      </section>
    </>
  );
}

function Mission({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useQuery(dispatchQuery(id, useAt()))}>
      {(mission) => <MissionView key={mission.id} mission={mission} />}
    </Loaded>
  );
}

export function ConductorPage(): ReactNode {
  const [{ t }, navigate, { at, mission, template, like }] = [
    useTranslation(),
    useNavigate(),
    useSearch({ from: "/conductor" }),
  ];
  const [missions, isOpen] = [useQuery(missionsQuery(at)), !!mission && mission !== NEW];
  const idle = (list: Schemas["DispatchSummary"][]): ReactNode => {
    if (mission || template || like) return <Idle missions={list} />;
    const running = list.find(({ status }) => status === "running");
    return !missions.isFetching && <Navigate to="/conductor" search={{ mission: running?.id ?? NEW }} replace />;
  };
  const add = isOpen && (
    <Button icon={Add01Icon} onClick={() => navigate({ to: "/conductor", search: { mission: NEW, at: undefined } })}>
      {t("conductor.new")}
    </Button>
  );
  return (
    <Page wide title={t("screens.conductor")} actions={add}>
      <NoBackend />
      {isOpen ? <Mission id={mission} /> : <Loaded query={missions}>{idle}</Loaded>}
    </Page>
  );
}
