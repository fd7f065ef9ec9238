import { SentIcon, UserGroupIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { ProjectLink } from "~/components/domain/ProjectLink";
import { stepStatusLabel } from "~/components/domain/statusLabel";
import { EmptyState } from "~/components/ui/EmptyState";
import { Select } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { ActiveAgents } from "~/features/active-agents/ActiveAgents";
import { ScopedBudgets } from "~/features/budgets/ScopedBudgets";
import { CrewMenu } from "~/features/crews/CrewMenu";
import { DEFAULT_CREW_RUN } from "~/features/crews/crewRun";
import { MemberCard } from "~/features/crews/MemberCard";
import { CREW_TONES, crewQuery } from "~/features/crews/queries";
import { UsagePanel } from "~/features/crews/UsagePanel";
import { WorkflowEditor } from "~/features/crews/WorkflowEditor";
import { DispatchHistory } from "~/features/dispatches/DispatchHistory";
import { hasStatus, type Schemas } from "~/lib/api/client";
import { formatDateTime } from "~/lib/format";
import { useIsReadOnly } from "~/lib/rights";
import { StartWorkButton } from "~/pages/work/StartWorkButton";
import { StartWorkDialog } from "~/pages/work/StartWorkDialog";
import { DispatchPanel } from "./DispatchPanel";
import { useRoster } from "./useRoster";

const TABS = ["overview", "workflow", "usage", "operations"] as const;

interface TabProps {
  details: Schemas["WholeCrew"];
  /** The dispatch selected in the URL. */
  dispatchId: string | undefined;
  selectDispatch: (dispatch: string | undefined) => void;
  readOnly: boolean;
}

function Overview({
  details: { crew, dispatches },
  dispatchId,
  selectDispatch,
  readOnly,
  onDispatch,
}: TabProps & { onDispatch: (memberId: string) => void }): ReactNode {
  const { t } = useTranslation();
  const shown = dispatchId ?? dispatches[0]?.id;

  return (
    <>
      {crew.projectId && (
        <p className="flex gap-2">
          <span className="shrink-0 text-muted">{t("projects.one")}</span>
          <span className="min-w-0 truncate">
            <ProjectLink id={crew.projectId} />
          </span>
        </p>
      )}
      {crew.goal && <p className="wrap-anywhere line-clamp-4 whitespace-pre-wrap text-muted">{crew.goal}</p>}
      <div className="grid grid-cols-1 gap-3 sm:grid-cols-2 xl:grid-cols-4">
        {crew.members.map((member) => (
          <MemberCard
            key={member.id}
            crewId={crew.id}
            member={member}
            readOnly={readOnly}
            onDispatch={() => onDispatch(member.id)}
          />
        ))}
      </div>
      {shown ? (
        <>
          <DispatchPanel id={shown} onErased={() => selectDispatch(undefined)} />
          <section>
            <SectionHeader title={t("crews.dispatches")} />
            <DispatchHistory
              label={t("crews.dispatches")}
              dispatches={dispatches}
              onOpen={({ id }) => selectDispatch(id)}
            />
          </section>
        </>
      ) : (
        <EmptyState icon={SentIcon} title={t("crews.neverDispatched")} description={t("crews.neverDispatchedDetail")} />
      )}
    </>
  );
}

function Workflow({
  details: { crew, workflow, clearedWorkflow, dispatches },
  dispatchId,
  selectDispatch,
  readOnly,
}: TabProps): ReactNode {
  const { t } = useTranslation();
  const runs = dispatches.filter(({ strategy }) => strategy === "dag");

  return (
    <>
      {(runs.length > 0 || dispatchId) && (
        <Select
          aria-label={t("flow.showing")}
          className="max-w-full justify-self-start"
          value={dispatchId ?? ""}
          onChange={({ target }) => selectDispatch(target.value || undefined)}
        >
          <option value="">{t("flow.editor")}</option>
          {dispatches
            .filter((run) => runs.includes(run) || run.id === dispatchId)
            .map((run) => (
              <option key={run.id} value={run.id}>
                {t("flow.run", { when: formatDateTime(run.startedAt), status: stepStatusLabel(run).text })}
              </option>
            ))}
        </Select>
      )}
      {dispatchId ? (
        <DispatchPanel id={dispatchId} initialView="graph" onErased={() => selectDispatch(undefined)} />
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
  const { t } = useTranslation();
  const navigate = useNavigate();
  const roster = useRoster();
  const [starting, setStarting] = useState<{ memberId?: string }>();
  const { crewId } = useParams({ from: "/crews/$crewId" });
  const search = useSearch({ from: "/crews/$crewId" });
  const { at } = search;
  const tab = TABS.find((name) => name === search.tab) ?? "overview";
  const query = useQuery(crewQuery(crewId, at));
  const readOnly = useIsReadOnly();
  const openTab = (tab: string, dispatch?: string): void =>
    void navigate({ to: "/crews/$crewId", params: { crewId }, search: { tab, dispatch } });
  // The page stays mounted when its crew is deleted, so that an open form is not lost.
  const isGone = hasStatus(query.error, 404);

  const back = (
    <Link to="/crews" className="text-link underline">
      {t("screens.crews")}
    </Link>
  );

  const crew = query.data?.crew;

  const actions = crew && !readOnly && (
    <>
      {!isGone && <StartWorkButton onClick={() => setStarting({})} />}
      <CrewMenu crew={{ ...crew, isGone }} workflow={query.data?.workflow} {...roster} />
    </>
  );

  const content = (details: Schemas["WholeCrew"]): ReactNode => {
    const shared = {
      details,
      dispatchId: search.dispatch,
      selectDispatch: (dispatch?: string) => openTab(tab, dispatch),
      readOnly,
    };

    return (
      <>
        <div className="flex flex-wrap items-center justify-between gap-2">
          <SegmentedControl
            label={t("crews.sections")}
            choices={TABS.map((name) => [name, t(`crews.tabs.${name}`)])}
            value={tab}
            onChange={openTab}
          />
          <StatusBadge tone={CREW_TONES[details.crew.status]}>{t(`crews.states.${details.crew.status}`)}</StatusBadge>
        </div>
        {details.crew.status === "paused" && <Notice tone="info" title={t("crews.pausedDetail")} />}
        {tab === "overview" && <Overview {...shared} onDispatch={(memberId) => setStarting({ memberId })} />}
        {tab === "workflow" && <Workflow {...shared} />}
        {tab === "usage" && <UsagePanel crewId={crewId} at={at} />}
        {tab === "usage" && (
          <ScopedBudgets target={{ scope: "crew", scopeId: crewId, name: details.crew.name }} at={at} canAdd />
        )}
        {tab === "operations" && <ActiveAgents at={at} crewId={crewId} />}
      </>
    );
  };

  return (
    <Page wide title={isGone ? undefined : crew?.name} actions={actions}>
      {isGone ? (
        <EmptyState icon={UserGroupIcon} title={t("crews.gone")} action={back} />
      ) : (
        <QueryState query={query}>{content}</QueryState>
      )}
      {starting && crew && (
        <StartWorkDialog
          source={starting.memberId ?? crew.id}
          initialValues={{
            who: "crew",
            goal: crew.goal,
            crewId: crew.id,
            crewRun: {
              ...DEFAULT_CREW_RUN,
              ...(starting.memberId && { strategy: "parallel", target: starting.memberId }),
            },
          }}
          crewRunAddress={(crewId, dispatch) => ({
            to: "/crews/$crewId",
            params: { crewId },
            search: { tab: tab === "workflow" ? tab : "overview", dispatch },
          })}
          onClose={() => setStarting(undefined)}
        />
      )}
    </Page>
  );
}
