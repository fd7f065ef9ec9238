import { Radar01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { WorkerCard } from "~/components/domain/WorkerCard";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { StatusBadge } from "~/components/ui/StatusBadge";
import type { AsOf } from "~/lib/asOf";
import { formatTimeOrDate, formatUsage } from "~/lib/format";
import { lastLine } from "~/lib/lastLine";
import {
  type ActiveAgent,
  type AgentState,
  activeAgentsQuery,
  agentStatusLabel,
  nameOf,
  STATES,
  stateOf,
} from "./queries";

const PAGE_SIZE = 60;

function Assignment({
  agent: { crewId, crewName, missionId, missionGoal, title, name },
}: {
  agent: ActiveAgent;
}): ReactNode {
  const { t } = useTranslation();
  const classes = "block truncate text-muted text-xs";
  if (crewId) {
    return (
      <Link to="/crews/$crewId" params={{ crewId }} className={`${classes} leading-6 hover:underline`}>
        {t("operations.inCrew", { name: crewName ?? "" })}
      </Link>
    );
  }
  return missionId ? (
    <Link to="/conductor" search={{ mission: missionId }} className={`${classes} leading-6 hover:underline`}>
      {t("operations.onMission", { goal: missionGoal?.slice(0, 200) ?? "" })}
    </Link>
  ) : (
    <p className={classes}>{title === name ? t("screens.chat") : title}</p>
  );
}

function ActiveAgentCard({ agent, showsFullOutput }: { agent: ActiveAgent; showsFullOutput: boolean }): ReactNode {
  const status = agentStatusLabel(agent);
  const name = nameOf(agent);
  const { sessionKey, lastActivity, lastActiveAt, model, totalTokens, costUsd } = agent;
  const cost = totalTokens > 0 && formatUsage(totalTokens, costUsd, agent.uncostedRuns);

  return (
    <WorkerCard
      {...{ name, sessionKey }}
      avatar={agent}
      subtitle={<Assignment agent={agent} />}
      corner={<StatusBadge tone={status.tone}>{status.text}</StatusBadge>}
    >
      {lastActivity && (
        <p className={clsx("wrap-anywhere", showsFullOutput ? "whitespace-pre-wrap" : "line-clamp-2 text-muted")}>
          {showsFullOutput ? lastActivity : lastLine(lastActivity)}
        </p>
      )}
      <p className="mt-auto truncate font-mono text-muted text-xs">
        {[lastActiveAt && formatTimeOrDate(lastActiveAt), model, cost].filter(Boolean).join(" · ")}
      </p>
    </WorkerCard>
  );
}

/** Every agent, or one crew's. */
export function ActiveAgents({ at, crewId }: { at: AsOf; crewId?: string }): ReactNode {
  const { t } = useTranslation();
  const [filter, setFilter] = useState<AgentState | "all">("all");
  const [view, setView] = useState<"grid" | "outputs">("grid");
  const [shown, setShown] = useState(PAGE_SIZE);

  const content = (everyone: ActiveAgent[]): ReactNode => {
    const agents = STATES.flatMap((state) =>
      everyone.filter((agent) => stateOf(agent) === state && (!crewId || agent.crewId === crewId)),
    );

    if (agents.length === 0) {
      return <EmptyState icon={Radar01Icon} title={t("operations.empty")} description={t("operations.emptyDetail")} />;
    }
    const withStatus = (state: typeof filter): ActiveAgent[] =>
      agents.filter((agent) => state === "all" || stateOf(agent) === state);
    const listed = withStatus(filter).filter((agent) => view === "grid" || agent.lastActivity);

    return (
      <>
        <div className="flex flex-wrap justify-between gap-2">
          <SegmentedControl
            label={t("operations.filter")}
            choices={(["all", ...STATES] as const)
              .filter((state) => state === filter || withStatus(state).length > 0)
              .map((state) => [state, `${t(`operations.states.${state}`)} ${withStatus(state).length}`])}
            value={filter}
            onChange={setFilter}
          />
          <SegmentedControl
            label={t("operations.view")}
            choices={(["grid", "outputs"] as const).map((name) => [name, t(`operations.views.${name}`)])}
            value={view}
            onChange={setView}
          />
        </div>
        {listed.length === 0 && <EmptyState icon={Radar01Icon} title={t("palette.empty")} />}
        <div className={clsx("grid grid-cols-1 gap-3", view === "grid" && "md:grid-cols-2 xl:grid-cols-3")}>
          {listed.slice(0, shown).map((agent) => (
            <ActiveAgentCard key={agent.id} agent={agent} showsFullOutput={view === "outputs"} />
          ))}
        </div>
        {listed.length > shown && (
          <Button className="justify-self-start" onClick={() => setShown(shown + PAGE_SIZE)}>
            {t("common.more")}
          </Button>
        )}
      </>
    );
  };

  return <QueryState query={useQuery(activeAgentsQuery(at))}>{content}</QueryState>;
}
