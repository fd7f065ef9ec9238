import { Radar01Icon } from "@hugeicons/core-free-icons";
import { queryOptions, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Choices } from "~/components/Choices";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { StatusBadge } from "~/components/StatusBadge";
import { StepBadge } from "~/components/StepBadge";
import { WorkerCard } from "~/components/WorkerCard";
import { api, call, type Schemas } from "~/lib/api";
import { formatUsage, formatWhen, lastLine } from "~/lib/format";
import { type At, whenPast } from "~/lib/moment";
import { following } from "~/lib/queries";

type Operator = Schemas["OperatingAgent"];

/** In the order that they are listed. */
const TONES = { online: "active", error: "error", unknown: "warning", offline: "idle" } as const;
const STATES = ["online", "error", "unknown", "offline"] as const;
const PAGE = 60;

function operationsQuery(at: At) {
  return queryOptions({
    queryKey: ["operations", at],
    queryFn: async () => (await call(api.GET("/api/operations", { params: { query: { at: at?.toString() } } }))).agents,
    meta: following("crew.", "agent.", "session.", "run.", "approval.", "message."),
    ...whenPast(at),
  });
}

function Employer({
  agent: { crewId, crewName, missionId, missionGoal, title, name },
}: {
  agent: Operator;
}): ReactNode {
  const [{ t }, look] = [useTranslation(), "block truncate text-muted text-xs"];
  if (crewId) {
    return (
      <Link to="/crews/$crewId" params={{ crewId }} className={`${look} leading-6 hover:underline`}>
        {t("operations.inCrew", { name: crewName ?? "" })}
      </Link>
    );
  }
  return missionId ? (
    <Link to="/conductor" search={{ mission: missionId }} className={`${look} leading-6 hover:underline`}>
      {t("operations.onMission", { goal: missionGoal?.slice(0, 200) ?? "" })}
    </Link>
  ) : (
    <p className={look}>{title === name ? t("screens.chat") : title}</p>
  );
}

function OperatorCard({ agent, whole }: { agent: Operator; whole: boolean }): ReactNode {
  const { t } = useTranslation();
  const name = agent.id.startsWith("conductor-") ? t("operations.orchestrator") : agent.name;
  const { status, runStatus, heldBy, sessionKey, lastActivity, lastActiveAt, model, totalTokens, costUsd } = agent;
  const cost = totalTokens > 0 && formatUsage(totalTokens, costUsd, agent.uncostedRuns);
  return (
    <WorkerCard
      {...{ name, sessionKey }}
      looks={agent}
      subtitle={<Employer agent={agent} />}
      corner={
        runStatus === "queued" || runStatus === "waiting_for_approval" ? (
          <StepBadge of={{ status: runStatus, heldBy }} />
        ) : (
          <StatusBadge tone={TONES[status]}>{t(`operations.states.${status}`)}</StatusBadge>
        )
      }
    >
      {lastActivity && (
        <p className={clsx("wrap-anywhere", whole ? "whitespace-pre-wrap" : "line-clamp-2 text-muted")}>
          {whole ? lastActivity : lastLine(lastActivity)}
        </p>
      )}
      <p className="mt-auto truncate font-mono text-muted text-xs">
        {[lastActiveAt && formatWhen(lastActiveAt), model, cost].filter(Boolean).join(" · ")}
      </p>
    </WorkerCard>
  );
}

/** Every agent, or one crew's. */
export function Operations({ at, crewId }: { at: At; crewId?: string }): ReactNode {
  const [{ t }, [filter, setFilter]] = [useTranslation(), useState<Operator["status"] | "all">("all")];
  const [[view, setView], [shown, setShown]] = [useState<"grid" | "outputs">("grid"), useState(PAGE)];
  const content = (everyone: Operator[]): ReactNode => {
    const agents = STATES.flatMap((state) =>
      everyone.filter((agent) => agent.status === state && (!crewId || agent.crewId === crewId)),
    );
    if (agents.length === 0)
      return <EmptyState icon={Radar01Icon} title={t("operations.empty")} description={t("operations.emptyDetail")} />;
    const within = (state: typeof filter): Operator[] =>
      agents.filter(({ status }) => state === "all" || status === state);
    const listed = within(filter).filter((agent) => view === "grid" || agent.lastActivity);
    return (
      <>
        <div className="flex flex-wrap justify-between gap-2">
          <Choices
            label={t("operations.filter")}
            choices={(["all", ...STATES] as const).map((state) => [
              state,
              `${t(`operations.states.${state}`)} ${within(state).length}`,
            ])}
            value={filter}
            onChange={setFilter}
          />
          <Choices
            label={t("operations.view")}
            choices={(["grid", "outputs"] as const).map((name) => [name, t(`operations.views.${name}`)])}
            value={view}
            onChange={setView}
          />
        </div>
        {listed.length === 0 && <EmptyState icon={Radar01Icon} title={t("palette.empty")} />}
        <div className={clsx("grid grid-cols-1 gap-3", view === "grid" && "md:grid-cols-2 xl:grid-cols-3")}>
          {listed.slice(0, shown).map((agent) => (
            <OperatorCard key={agent.id} agent={agent} whole={view === "outputs"} />
          ))}
        </div>
        {listed.length > shown && (
          <Button className="justify-self-start" onClick={() => setShown(shown + PAGE)}>
            {t("common.more")}
          </Button>
        )}
      </>
    );
  };
  return <Loaded query={useQuery(operationsQuery(at))}>{content}</Loaded>;
}
