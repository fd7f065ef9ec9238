import { SentIcon, UserGroupIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Choices } from "~/components/Choices";
import { EmptyState } from "~/components/EmptyState";
import { Select } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { Notice } from "~/components/Notice";
import { SectionHeader } from "~/components/SectionHeader";
import { StatusBadge } from "~/components/StatusBadge";
import { standingOf } from "~/components/StepBadge";
import { OwnBudgets } from "~/features/budgets/OwnBudgets";
import { CrewMenu } from "~/features/crews/CrewMenu";
import { type Aim, DispatchDialog } from "~/features/crews/DispatchDialog";
import { MemberCard } from "~/features/crews/MemberCard";
import { CREW_TONES, crewQuery } from "~/features/crews/queries";
import { UsagePanel } from "~/features/crews/UsagePanel";
import { WorkflowEditor } from "~/features/crews/WorkflowEditor";
import { History } from "~/features/dispatches/History";
import { Operations } from "~/features/operations/Operations";
import { hasStatus, type Schemas } from "~/lib/api";
import { formatMoment } from "~/lib/format";
import { DispatchPanel } from "./DispatchPanel";
import { Page } from "./Page";
import { useRoster } from "./useRoster";

const TABS = ["overview", "workflow", "usage", "operations"] as const;

interface TabProps {
  whole: Schemas["WholeCrew"];
  /** The dispatch that the address names. */
  chosen: string | undefined;
  choose: (dispatch: string | undefined) => void;
  readOnly: boolean;
}

function Overview({
  whole: { crew, dispatches },
  chosen,
  choose,
  readOnly,
  aim,
}: TabProps & { aim: (aim: Aim) => void }): ReactNode {
  const [{ t }, shown] = [useTranslation(), chosen ?? dispatches[0]?.id];
  return (
    <>
      {crew.goal && <p className="wrap-anywhere line-clamp-4 whitespace-pre-wrap text-muted">{crew.goal}</p>}
      <div className="grid grid-cols-1 gap-3 sm:grid-cols-2 xl:grid-cols-4">
        {crew.members.map((member) => (
          <MemberCard
            key={member.id}
            crewId={crew.id}
            member={member}
            readOnly={readOnly}
            onDispatch={() => aim({ strategy: "parallel", target: member.id })}
          />
        ))}
      </div>
      {shown ? (
        <>
          <DispatchPanel id={shown} onErased={() => choose(undefined)} />
          <section>
            <SectionHeader title={t("crews.dispatches")} />
            <History label={t("crews.dispatches")} dispatches={dispatches} onOpen={({ id }) => choose(id)} />
          </section>
        </>
      ) : (
        <EmptyState icon={SentIcon} title={t("crews.neverDispatched")} description={t("crews.neverDispatchedDetail")} />
      )}
    </>
  );
}

function Workflow({
  whole: { crew, workflow, clearedWorkflow, dispatches },
  chosen,
  choose,
  readOnly,
}: TabProps): ReactNode {
  const [{ t }, runs] = [useTranslation(), dispatches.filter(({ strategy }) => strategy === "dag")];
  return (
    <>
      {(runs.length > 0 || chosen) && (
        <Select
          aria-label={t("flow.showing")}
          className="max-w-full justify-self-start"
          value={chosen ?? ""}
          onChange={({ target }) => choose(target.value || undefined)}
        >
          <option value="">{t("flow.editor")}</option>
          {dispatches
            .filter((run) => runs.includes(run) || run.id === chosen)
            .map((run) => (
              <option key={run.id} value={run.id}>
                {t("flow.run", { when: formatMoment(run.startedAt), status: standingOf(run).text })}
              </option>
            ))}
        </Select>
      )}
      {chosen ? (
        <DispatchPanel id={chosen} onErased={() => choose(undefined)} />
      ) : (
        <WorkflowEditor
          key={`${crew.id} ${readOnly}`}
          crew={crew}
          saved={workflow}
          cleared={clearedWorkflow}
          readOnly={readOnly}
        />
      )}
    </>
  );
}

export function CrewPage(): ReactNode {
  const [{ t }, navigate, roster, [aim, setAim]] = [useTranslation(), useNavigate(), useRoster(), useState<Aim>()];
  const [{ crewId }, search] = [useParams({ from: "/crews/$crewId" }), useSearch({ from: "/crews/$crewId" })];
  const [{ at }, tab] = [search, TABS.find((name) => name === search.tab) ?? "overview"];
  const [query, readOnly] = [useQuery(crewQuery(crewId, at)), at !== undefined];
  const go = (tab: string, dispatch?: string): void =>
    void navigate({ to: "/crews/$crewId", params: { crewId }, search: { tab, dispatch } });
  // The page keeps its shape, so that a form which is open stays open.
  const isGone = hasStatus(query.error, 404);
  const back = (
    <Link to="/crews" className="text-link underline">
      {t("screens.crews")}
    </Link>
  );
  const [crew, hasWorkflow] = [query.data?.crew, !!query.data?.workflow?.tasks.length];
  const actions = crew && !readOnly && (
    <>
      {!isGone && (
        <Button
          look="primary"
          icon={SentIcon}
          onClick={() => setAim({ strategy: hasWorkflow ? "dag" : "parallel", target: "all" })}
        >
          {t("crews.dispatch")}
        </Button>
      )}
      <CrewMenu crew={{ ...crew, isGone }} workflow={query.data?.workflow} {...roster} />
    </>
  );
  const content = (whole: Schemas["WholeCrew"]): ReactNode => {
    const shared = { whole, chosen: search.dispatch, choose: (dispatch?: string) => go(tab, dispatch), readOnly };
    return (
      <>
        <div className="flex flex-wrap items-center justify-between gap-2">
          <Choices
            label={t("crews.sections")}
            choices={TABS.map((name) => [name, t(`crews.tabs.${name}`)])}
            value={tab}
            onChange={go}
          />
          <StatusBadge tone={CREW_TONES[whole.crew.status]}>{t(`crews.states.${whole.crew.status}`)}</StatusBadge>
        </div>
        {whole.crew.status === "paused" && <Notice tone="info" title={t("crews.pausedDetail")} />}
        {tab === "overview" && <Overview {...shared} aim={setAim} />}
        {tab === "workflow" && <Workflow {...shared} />}
        {tab === "usage" && <UsagePanel crewId={crewId} at={at} />}
        {tab === "usage" && (
          <OwnBudgets payer={{ scope: "crew", scopeId: crewId, name: whole.crew.name }} at={at} canAdd />
        )}
        {tab === "operations" && <Operations at={at} crewId={crewId} />}
      </>
    );
  };
  const show = (id: string): void => {
    setAim(undefined);
    go(tab === "workflow" ? tab : "overview", id);
  };
  return (
    <Page wide title={(!isGone && crew?.name) || t("screens.crews")} actions={actions}>
      {isGone ? (
        <EmptyState icon={UserGroupIcon} title={t("crews.gone")} action={back} />
      ) : (
        <Loaded query={query}>{content}</Loaded>
      )}
      {aim && crew && (
        <DispatchDialog
          crew={crew}
          aim={aim}
          hasWorkflow={hasWorkflow}
          onDispatched={show}
          onClose={() => setAim(undefined)}
        />
      )}
    </Page>
  );
}
