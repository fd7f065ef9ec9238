import { KanbanIcon, Rocket01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { Panel } from "~/components/ui/Panel";
import { StatusDot } from "~/components/ui/StatusBadge";
import { showToast } from "~/components/ui/Toasts";
import { agentsQuery } from "~/features/agents/queries";
import { ScopedBudgets } from "~/features/budgets/ScopedBudgets";
import { DispatchHeader } from "~/features/dispatches/DispatchHeader";
import type { Dispatch } from "~/features/dispatches/queries";
import { PlanReview } from "~/features/missions/PlanReview";
import { NewCardDialog } from "~/features/tasks/NewCardDialog";
import { useAsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";
import { DispatchSteps } from "./DispatchPanel";
import { StepApprovals } from "./StepApprovals";

const MAX_TITLE = 200;
const MAX_DESCRIPTION = 50_000;

function ProgressLine({ text }: { text: string }): ReactNode {
  return (
    <p role="status" className="flex items-center gap-3 rounded-lg border bg-card p-4">
      <StatusDot tone="active" />
      {text}
    </p>
  );
}

export function MissionView({ mission }: { mission: Dispatch }): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const navigate = useNavigate();
  const [isCreatingTask, setCreatingTask] = useState(false);
  const agents = useQuery(agentsQuery(at)).data ?? [];
  const readOnly = useIsReadOnly();
  const { id, goal, phase, planning, closing, steps, summary, settings } = mission;

  const relaunch = {
    label: t("conductor.relaunch"),
    icon: Rocket01Icon,
    run: () => navigate({ to: "/conductor", search: { like: id, at: undefined } }),
  };

  const toBoard = summary && !readOnly && (
    <Button icon={KanbanIcon} onClick={() => setCreatingTask(true)}>
      {t("conductor.toBoard")}
    </Button>
  );

  const sessionKey = (closing?.sessionKey ? closing : planning)?.sessionKey;

  return (
    <>
      <DispatchHeader
        dispatch={mission}
        readOnly={readOnly}
        actions={[relaunch]}
        onErased={() => navigate({ to: "/conductor", search: {} })}
      />
      <StepApprovals dispatch={mission} />
      {phase === "decomposing" && !planning?.heldBy && (
        <ProgressLine text={t((planning?.attempts ?? 0) > 1 ? "conductor.repairing" : "conductor.planning")} />
      )}
      {phase === "reviewing" && !readOnly && <PlanReview mission={mission} agents={agents} />}
      {closing?.status === "running" && !closing.output && <ProgressLine text={t("conductor.summarising")} />}
      {closing?.output && (
        <Panel title={t("conductor.summary")} action={toBoard}>
          <SessionContext value={closing.sessionKey}>
            <Markdown text={closing.output} streaming={!summary} />
          </SessionContext>
        </Panel>
      )}
      {steps.length > 0 && <DispatchSteps dispatch={mission} />}
      <ScopedBudgets target={{ scope: "mission", scopeId: id, name: goal }} at={at} canAdd={phase !== "complete"} />
      <p className="wrap-anywhere text-muted text-xs">
        {sessionKey && (
          <Link to="/chat/$sessionKey" params={{ sessionKey }} className="mr-3 text-link underline">
            {t("conductor.openOrchestrator")}
          </Link>
        )}
        {t("conductor.folder")} <code>{settings?.folder}</code>
      </p>
      {isCreatingTask && (
        <NewCardDialog
          initialValues={{
            title: [...(goal.split("\n")[0] ?? "")].slice(0, MAX_TITLE).join(""),
            description: [...(summary ?? "")].slice(0, MAX_DESCRIPTION).join(""),
            sourceType: "conductor",
            sourceId: id,
          }}
          agentNames={agents.map(({ name }) => name)}
          onSaved={() => showToast({ title: t("conductor.onBoard") }, 5000)}
          onClose={() => setCreatingTask(false)}
        />
      )}
    </>
  );
}
