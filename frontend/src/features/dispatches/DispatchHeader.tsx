import { Delete02Icon, Download01Icon, RefreshIcon, StopIcon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { HeldNotice } from "~/components/domain/HeldNotice";
import { reportRemoval } from "~/components/domain/reportRemoval";
import { MendLink } from "~/components/domain/SettingLink";
import { StepBadge } from "~/components/domain/StepBadge";
import { Button } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { Notice } from "~/components/ui/Notice";
import { api, call } from "~/lib/api/client";
import { download } from "~/lib/download";
import { formatDateTime, formatDuration } from "~/lib/format";
import { useNow } from "~/lib/useNow";
import { CostTracker } from "./CostTracker";
import { asMarkdown } from "./markdown";
import { allSteps, type Dispatch, stopDispatch, useRetry } from "./queries";
import { StepActions } from "./StepActions";
import { unfinishedWork } from "./unfinishedWork";

const HEADLINE_LENGTH = 200;
const STALLED_MS = 60_000;

const RETRY_LABELS = {
  failed: "dispatches.retry",
  cancelled: "dispatches.resume",
  completed: "dispatches.retryIncomplete",
} as const;

interface Props {
  dispatch: Dispatch;
  readOnly: boolean;
  /** Added to its menu. */
  actions?: Action[];
  onErased: () => void;
}

/** A dispatch's goal and status, with buttons to stop, retry, export and erase it. */
export function DispatchHeader({ dispatch, readOnly, actions = [], onErased }: Props): ReactNode {
  const { t } = useTranslation();
  const retry = useRetry(dispatch.id);
  const now = useNow(1000);
  const [asking, setAsking] = useState<"stop" | "erase">();
  const [keptWaitingAt, setKeptWaitingAt] = useState(0);
  const { id, goal, status, stopRequested, startedAt, endedAt, error } = dispatch;
  const headline = goal.slice(0, HEADLINE_LENGTH).split("\n")[0];
  const steps = allSteps(dispatch);
  const hold = steps.find((step) => step.heldBy)?.heldBy;
  const unfinished = steps.flatMap((step) => unfinishedWork(step).map((line) => `${step.title} · ${line}`));
  // The planning and closing steps are not in the step list, so their actions are shown here.
  const failedOrchestratorStep = [dispatch.planning, dispatch.closing].find((step) => step?.status === "failed");
  const lastActive = Math.max(keptWaitingAt, ...steps.map((step) => step.lastActiveAt ?? 0));
  const isStalled = !readOnly && steps.some((step) => step.status === "running") && now - lastActive > STALLED_MS;
  const exportMarkdown = (): void => download(`${id}.md`, new Blob([asMarkdown(dispatch)], { type: "text/markdown" }));

  const menu: Action[] = [
    ...actions,
    { label: t("dispatches.export"), icon: Download01Icon, run: exportMarkdown },
    { label: t("dispatches.erase"), icon: Delete02Icon, danger: true, run: () => setAsking("erase") },
  ];

  const stop = (
    <Button
      ignoreDoubleClick
      variant="danger"
      icon={StopIcon}
      disabled={stopRequested}
      onClick={() => setAsking("stop")}
    >
      {t(stopRequested ? "dispatches.stopping" : "dispatches.stop")}
    </Button>
  );

  return (
    <>
      <div className="flex flex-wrap items-start gap-2">
        <div className="min-w-56 flex-1">
          <h2 className="wrap-anywhere line-clamp-2 font-heading font-semibold text-base">{headline}</h2>
          <div className="mt-1 flex flex-wrap items-center gap-x-3 gap-y-1 text-muted text-xs">
            <StepBadge of={dispatch} />
            {dispatch.strategy && <span>{t(`dispatches.strategies.${dispatch.strategy}`)}</span>}
            {dispatch.settings?.supervised && <span>{t("conductor.fields.supervised")}</span>}
            <span>{formatDateTime(startedAt)}</span>
            {(endedAt || !readOnly) && (
              <span className="font-mono">{formatDuration(Math.max((endedAt ?? now) - startedAt, 0))}</span>
            )}
            <CostTracker dispatch={dispatch} />
          </div>
        </div>
        {!readOnly && status === "running" && stop}
        {!readOnly && status !== "running" && (status !== "completed" || dispatch.incomplete) && (
          <Button icon={RefreshIcon} disabled={retry.isPending} onClick={() => retry.mutate(undefined)}>
            {t(RETRY_LABELS[status])}
          </Button>
        )}
        {!readOnly && <MenuButton label={t("dispatches.actions")} actions={menu} />}
      </div>
      {headline !== goal && (
        <Disclosure summary={t("dispatches.wholeGoal")} className="-mx-2 -my-2">
          <p className="wrap-anywhere whitespace-pre-wrap">{goal}</p>
        </Disclosure>
      )}
      {error && (
        <Notice
          tone="error"
          title={t("dispatches.stepFailed")}
          detail={error}
          actions={
            !readOnly && (
              <>
                <MendLink code={dispatch.code} cause={dispatch.cause} />
                {failedOrchestratorStep && <StepActions dispatch={dispatch} step={failedOrchestratorStep} />}
              </>
            )
          }
        />
      )}
      {unfinished.length > 0 && (
        <Notice tone="info" title={t("dispatches.leftUndone")} detail={unfinished.slice(0, 10).join("\n")} />
      )}
      {hold && <HeldNotice hold={hold} />}
      {isStalled && (
        <Notice
          tone="info"
          title={t("dispatches.quiet", { time: formatDuration(now - lastActive) })}
          actions={
            <>
              <Button onClick={() => setKeptWaitingAt(now)}>{t("dispatches.keepWaiting")}</Button>
              {stop}
            </>
          }
        />
      )}
      {asking === "stop" && (
        <ConfirmDialog
          label={t("dispatches.stopTitle")}
          action={t("dispatches.stop")}
          effect={t("dispatches.stopEffect")}
          run={() => stopDispatch(id)}
          onClose={() => setAsking(undefined)}
        />
      )}
      {asking === "erase" && (
        <ConfirmDialog
          label={t("dispatches.eraseTitle")}
          action={t("dispatches.erase")}
          effect={t("dispatches.eraseEffect")}
          run={() =>
            call(api.POST("/api/dispatches/{id}/erase", { params: { path: { id } } }))
              .then(reportRemoval)
              .then(onErased)
          }
          onClose={() => setAsking(undefined)}
        />
      )}
    </>
  );
}
