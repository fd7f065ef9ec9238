import { Delete02Icon, Download01Icon, RefreshIcon, StopIcon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { Disclosure } from "~/components/Disclosure";
import { HeldNotice } from "~/components/HeldNotice";
import { type Action, MenuButton } from "~/components/Menu";
import { Notice } from "~/components/Notice";
import { StepBadge } from "~/components/StepBadge";
import { reportRemoval } from "~/components/Toasts";
import { api, call, download } from "~/lib/api";
import { formatDuration, formatMoment } from "~/lib/format";
import { useNow } from "~/lib/useNow";
import { CostTracker } from "./CostTracker";
import { asMarkdown } from "./markdown";
import { allSteps, type Dispatch, stopDispatch, useRetry } from "./queries";
import { StepActions } from "./StepActions";
import { undoneIn } from "./undone";

const HEADLINE = 200;
const QUIET_MS = 60_000;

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

/** What a dispatch is for and how it stands, with the ways to stop it and to go on. */
export function DispatchHead({ dispatch, readOnly, actions = [], onErased }: Props): ReactNode {
  const [{ t }, retry, now] = [useTranslation(), useRetry(dispatch.id), useNow(1000)];
  const [[asking, setAsking], [patientSince, setPatientSince]] = [useState<"stop" | "erase">(), useState(0)];
  const { id, goal, status, stopRequested, startedAt, endedAt, error } = dispatch;
  const headline = goal.slice(0, HEADLINE).split("\n")[0];
  const steps = allSteps(dispatch);
  const hold = steps.find((step) => step.heldBy)?.heldBy;
  const undone = steps.flatMap((step) => undoneIn(step).map((line) => `${step.title} · ${line}`));
  // The orchestrator's steps are in no list.
  const failedOwn = [dispatch.planning, dispatch.closing].find((step) => step?.status === "failed");
  const lastActive = Math.max(patientSince, ...steps.map((step) => step.lastActiveAt ?? 0));
  const isQuiet = !readOnly && steps.some((step) => step.status === "running") && now - lastActive > QUIET_MS;
  const exported = (): void => download(`${id}.md`, new Blob([asMarkdown(dispatch)], { type: "text/markdown" }));
  const menu: Action[] = [
    ...actions,
    { label: t("dispatches.export"), icon: Download01Icon, run: exported },
    { label: t("dispatches.erase"), icon: Delete02Icon, danger: true, run: () => setAsking("erase") },
  ];
  const stop = (
    <Button once look="danger" icon={StopIcon} disabled={stopRequested} onClick={() => setAsking("stop")}>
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
            <span>{formatMoment(startedAt)}</span>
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
          actions={failedOwn && !readOnly && <StepActions dispatch={dispatch} step={failedOwn} />}
        />
      )}
      {undone.length > 0 && (
        <Notice tone="info" title={t("dispatches.leftUndone")} detail={undone.slice(0, 10).join("\n")} />
      )}
      {hold && <HeldNotice hold={hold} />}
      {isQuiet && (
        <Notice
          tone="info"
          title={t("dispatches.quiet", { time: formatDuration(now - lastActive) })}
          actions={
            <>
              <Button onClick={() => setPatientSince(now)}>{t("dispatches.keepWaiting")}</Button>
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
