import { KanbanIcon, Rocket01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Panel } from "~/components/Panel";
import { StatusDot } from "~/components/StatusBadge";
import { report } from "~/components/Toasts";
import { agentsQuery } from "~/features/agents/queries";
import { OwnBudgets } from "~/features/budgets/OwnBudgets";
import { Office } from "~/features/conductor/Office";
import { PlanReview } from "~/features/conductor/PlanReview";
import { DispatchHead } from "~/features/dispatches/DispatchHead";
import type { Dispatch, Step } from "~/features/dispatches/queries";
import { TaskDialog } from "~/features/tasks/TaskDialog";
import { useAt } from "~/lib/moment";
import { StepApprovals, Steps } from "./DispatchPanel";

const MAX_TITLE = 200;
const MAX_DESCRIPTION = 50_000;

function Thinking({ text }: { text: string }): ReactNode {
  return (
    <p role="status" className="flex items-center gap-3 rounded-lg border bg-card p-4">
      <StatusDot tone="active" />
      {text}
    </p>
  );
}

export function MissionView({ mission }: { mission: Dispatch }): ReactNode {
  const [{ t }, at, navigate, [carding, setCarding]] = [useTranslation(), useAt(), useNavigate(), useState(false)];
  const [agents = [], readOnly] = [useQuery(agentsQuery(at)).data, at !== undefined];
  const { id, goal, phase, planning, closing, steps, summary, settings } = mission;
  const relaunch = {
    label: t("conductor.relaunch"),
    icon: Rocket01Icon,
    run: () => navigate({ to: "/conductor", search: { like: id, at: undefined } }),
  };
  const nameOf = ({ agentId }: Step): string => agents.find(({ id }) => id === agentId)?.name ?? t("office.worker");
  const toBoard = summary && !readOnly && (
    <Button icon={KanbanIcon} onClick={() => setCarding(true)}>
      {t("conductor.toBoard")}
    </Button>
  );
  const sessionKey = (closing?.sessionKey ? closing : planning)?.sessionKey;
  return (
    <>
      <DispatchHead
        dispatch={mission}
        readOnly={readOnly}
        actions={[relaunch]}
        onErased={() => navigate({ to: "/conductor", search: { mission: "new" } })}
      />
      <StepApprovals dispatch={mission} />
      {phase === "decomposing" && !planning?.heldBy && (
        <Thinking text={t((planning?.attempts ?? 0) > 1 ? "conductor.repairing" : "conductor.planning")} />
      )}
      {phase === "reviewing" && !readOnly && <PlanReview mission={mission} agents={agents} />}
      {closing?.status === "running" && !closing.output && <Thinking text={t("conductor.summarising")} />}
      {closing?.output && (
        <Panel title={t("conductor.summary")} action={toBoard}>
          <SessionContext value={closing.sessionKey}>
            <Markdown text={closing.output} growing={!summary} />
          </SessionContext>
        </Panel>
      )}
      {steps.some((step) => step.sessionKey) && <Office mission={mission} nameOf={nameOf} isPast={readOnly} />}
      {steps.length > 0 && <Steps dispatch={mission} />}
      <OwnBudgets payer={{ scope: "mission", scopeId: id, name: goal }} at={at} canAdd={phase !== "complete"} />
      <p className="wrap-anywhere text-muted text-xs">
        {sessionKey && (
          <Link to="/chat/$sessionKey" params={{ sessionKey }} className="mr-3 text-link underline">
            {t("conductor.openOrchestrator")}
          </Link>
        )}
        {t("conductor.folder")} <code>{settings?.folder}</code>
      </p>
      {carding && (
        <TaskDialog
          seed={{
            title: [...(goal.split("\n")[0] ?? "")].slice(0, MAX_TITLE).join(""),
            description: [...(summary ?? "")].slice(0, MAX_DESCRIPTION).join(""),
            sourceType: "conductor",
            sourceId: id,
          }}
          personas={agents.map(({ name }) => name)}
          onSaved={() => report({ title: t("conductor.onBoard") }, 5000)}
          onClose={() => setCarding(false)}
        />
      )}
    </>
  );
}
