import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import i18next from "i18next";
import { type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import { HeldNotice } from "~/components/domain/HeldNotice";
import { RunJobAgain } from "~/components/domain/RunJobAgain";
import { MendLink } from "~/components/domain/SettingLink";
import { Button } from "~/components/ui/Button";
import { CopyButton } from "~/components/ui/CopyButton";
import { Notice } from "~/components/ui/Notice";
import { StatusDot } from "~/components/ui/StatusBadge";
import { reportFailure, showToast } from "~/components/ui/Toasts";
import type { Schemas } from "~/lib/api/client";
import { formatCost, formatCount, formatTimeOrDate } from "~/lib/format";
import { draftFromTurn } from "./attachments";
import { returnToComposer } from "./drafts";
import { send } from "./outbox";
import { isTurnOpen, type Turn, useStopRun } from "./queries";
import { TurnFigures } from "./TurnFigures";
import { TranscriptContext } from "./transcriptContext";
import { answerText } from "./turnSteps";

/** A run's tokens and cost, or nothing while they are unknown. */
function spendFigures({ usage, priceSource, costUsd }: Schemas["Run"]): string[] {
  if (!priceSource) return [];
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = usage;
  return [
    i18next.t("usage.input", { tokens: formatCount(inputTokens) }),
    cacheReadTokens > 0 && i18next.t("usage.cacheRead", { tokens: formatCount(cacheReadTokens) }),
    cacheWriteTokens > 0 && i18next.t("usage.cacheWrite", { tokens: formatCount(cacheWriteTokens) }),
    i18next.t("usage.output", { tokens: formatCount(outputTokens) }),
    i18next.t(`usage.costs.${priceSource}`, { cost: formatCost(costUsd ?? 0) }),
  ].filter((figure) => figure !== false);
}

function Progress({ turn, isNext, isPast }: { isPast: boolean; turn: Turn; isNext: boolean }): ReactNode {
  const { t } = useTranslation();
  const stop = useStopRun();
  const { isBackendDown, isReadOnly } = use(TranscriptContext);
  const { run } = turn;

  const withdraw = useMutation({
    mutationFn: async () => {
      const draft = await draftFromTurn(turn);
      await stop.mutateAsync(run.id);
      if (!run.summaryThrough) returnToComposer(run.sessionKey, draft);
    },
    onError: (error) => reportFailure(t("errors.stop"), error),
  });

  const isQueued = run.status === "queued";

  // A turn that waits in mid-work is queued too. It can be stopped, but its message cannot be taken back.
  const hasBegun = run.startedAt != null;
  const canWithdraw = !hasBegun && !turn.room?.isHandedOver;
  const spent = spendFigures(run).join(" · ");

  const label = (): string => {
    if (run.stopRequested) return t("chat.stopping");
    if (!isQueued) return t(run.hasReview ? "chat.reviewing" : "chat.working");
    if (run.heldBy) return t("chat.held");
    if (run.waitingFor === "gateway") return t("steps.waits.gateway");
    if (hasBegun) return t(isBackendDown ? "chat.resumesWithGateway" : "chat.resuming");
    return t(isNext ? "chat.waitingForRoom" : "chat.queued");
  };

  const isAsking = run.status === "waiting_for_approval";
  if (isAsking && !spent) return null;

  return (
    <div className="relative flex min-h-8 flex-wrap items-center gap-x-1 text-muted text-xs">
      {!isAsking && (
        <div role="status" className="flex items-center gap-2">
          <StatusDot tone={isQueued ? "idle" : "active"} />
          {label()}
        </div>
      )}
      {spent && <TurnFigures figures={t("usage.soFar", { figures: spent })} />}
      {isQueued && !isPast && !isReadOnly && (
        <Button
          ignoreDoubleClick
          variant="quiet"
          disabled={withdraw.isPending || stop.isPending}
          onClick={() => (canWithdraw ? withdraw.mutate() : stop.mutate(run.id))}
        >
          {t(canWithdraw ? "chat.withdraw" : "chat.endTurn")}
        </Button>
      )}
    </div>
  );
}

function TurnActions({ turn, menu }: { menu: ReactNode; turn: Turn }): ReactNode {
  const { t } = useTranslation();
  const { run } = turn;
  const spent = run.priceSource ? spendFigures(run) : [t("usage.unknown")];

  return (
    <div className="relative flex min-h-8 flex-wrap items-center text-muted text-xs">
      {run.status === "cancelled" && (
        <span className="mr-2 shrink-0 font-medium text-warning">{t("chat.stopped")}</span>
      )}
      {run.output && <CopyButton text={answerText(turn)} label={t("chat.copyReply")} />}
      {menu}
      <TurnFigures figures={[run.model, ...spent].filter(Boolean).join(" · ")}>
        {formatTimeOrDate(run.endedAt ?? run.requestedAt)}
      </TurnFigures>
    </div>
  );
}

interface Props {
  turn: Turn;
  isLast: boolean;
  /** No earlier turn of this session is still open. */
  isNext: boolean;
  isPast: boolean;
  menu: ReactNode;
}

/** A turn's progress while it runs, and afterwards its error, usage and menu. */
export function TurnFooter({ turn, isLast, isNext, isPast, menu }: Props): ReactNode {
  const { t } = useTranslation();
  const { run, replies } = turn;

  const sendAgain = useMutation({
    mutationFn: async () => {
      const draft = turn.room?.isHandedOver ? { text: `@${turn.room.speaker}`, files: [] } : await draftFromTurn(turn);
      send(run.sessionKey, { ...draft, backend: run.backend });
    },
    onError: (error) => reportFailure(t("errors.send"), error),
  });

  if (isTurnOpen(turn)) {
    return (
      <>
        {run.heldBy && <HeldNotice hold={run.heldBy} />}
        {run.waitingFor === "gateway" && run.reason && <Notice tone="info" title={run.reason} />}
        <Progress turn={turn} isNext={isNext} isPast={isPast} />
      </>
    );
  }
  if (run.endedAt == null) return <p className="text-muted text-xs">{t("forks.cut")}</p>;
  if (run.status === "cancelled" && run.startedAt == null && !turn.room?.isHandedOver) {
    return <p className="text-right text-muted text-xs">{t("chat.withdrawn")}</p>;
  }

  const resend = run.isJobRun ? (
    <RunJobAgain
      runId={run.id}
      label={t("jobs.runAgain")}
      onRunning={() => showToast({ title: t("jobs.runningAgain") }, 5000)}
    />
  ) : (
    <Button disabled={sendAgain.isPending} onClick={() => sendAgain.mutate()}>
      {t("chat.sendAgain")}
    </Button>
  );

  // A dispatch step must be retried from its dispatch. A message sent from here would not count as the step.
  const retry =
    isLast &&
    (run.dispatchId ? (
      <Link to="/dispatches/$id" params={{ id: run.dispatchId }} className="text-link underline">
        {t("dispatches.retryThere")}
      </Link>
    ) : (
      resend
    ));

  const hasNoOutput = run.status === "completed" && !run.output && replies.every((reply) => reply.tools.length === 0);

  return (
    <>
      {run.cause && (
        <Notice
          tone="error"
          title={t(`causes.${run.cause}`)}
          detail={run.error}
          actions={
            <>
              {isLast && <MendLink code={run.code} cause={run.cause} />}
              {retry}
            </>
          }
        />
      )}
      {hasNoOutput && (
        <Notice tone="info" title={t("chat.noOutput")} detail={t("chat.noOutputDetail")} actions={retry} />
      )}
      <TurnActions turn={turn} menu={menu} />
    </>
  );
}
