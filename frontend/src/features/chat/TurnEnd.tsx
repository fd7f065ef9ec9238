import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { CopyButton } from "~/components/CopyButton";
import { HeldNotice } from "~/components/HeldNotice";
import { Notice } from "~/components/Notice";
import { RunJobAgain } from "~/components/RunJobAgain";
import { StatusDot } from "~/components/StatusBadge";
import { report, reportFailure } from "~/components/Toasts";
import type { Schemas } from "~/lib/api";
import { formatCost, formatCount, formatWhen } from "~/lib/format";
import { putBack } from "./drafts";
import { draftOf, send } from "./outbox";
import { isOpen, type Turn, useStopRun } from "./queries";

function Progress({ turn, isNext, isPast }: { isPast: boolean; turn: Turn; isNext: boolean }): ReactNode {
  const { t } = useTranslation();
  const [stop, { run }] = [useStopRun(), turn];
  const withdraw = useMutation({
    mutationFn: async () => {
      const draft = await draftOf(turn);
      await stop.mutateAsync(run.id);
      if (!run.summaryThrough) putBack(run.sessionKey, draft);
    },
    onError: (error) => reportFailure(t("errors.stop"), error),
  });
  const isQueued = run.status === "queued";
  if (run.status === "waiting_for_approval") return null;
  return (
    <div role="status" className="flex min-h-8 items-center gap-2 text-muted text-xs">
      <StatusDot tone={isQueued ? "idle" : "active"} />
      {isQueued
        ? t(run.heldBy ? "chat.held" : isNext ? "chat.waitingForRoom" : "chat.queued")
        : t(run.stopRequested ? "chat.stopping" : "chat.working")}
      {isQueued && !isPast && (
        <Button once look="quiet" disabled={withdraw.isPending} onClick={() => withdraw.mutate()}>
          {t("chat.withdraw")}
        </Button>
      )}
    </div>
  );
}

function Figures({ run, menu }: { menu: ReactNode; run: Schemas["Run"] }): ReactNode {
  const { t } = useTranslation();
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = run.usage;
  const figures = [
    formatWhen(run.endedAt ?? run.requestedAt),
    run.model,
    ...(!run.priceSource
      ? [t("usage.unknown")]
      : [
          t("usage.input", { tokens: formatCount(inputTokens) }),
          cacheReadTokens > 0 && t("usage.cacheRead", { tokens: formatCount(cacheReadTokens) }),
          cacheWriteTokens > 0 && t("usage.cacheWrite", { tokens: formatCount(cacheWriteTokens) }),
          t("usage.output", { tokens: formatCount(outputTokens) }),
          t(`usage.costs.${run.priceSource}`, { cost: formatCost(run.costUsd ?? 0) }),
        ]),
  ];
  return (
    <div className="flex min-h-8 items-center gap-2 text-muted text-xs">
      {run.status === "cancelled" && <span className="shrink-0 font-medium text-warning">{t("chat.stopped")}</span>}
      <span className="wrap-anywhere min-w-0 font-mono text-[11px]">{figures.filter(Boolean).join(" · ")}</span>
      {run.output && <CopyButton text={run.output} label={t("chat.copyReply")} />}
      {menu}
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

/** How a turn is going, or how it went. */
export function TurnEnd({ turn, isLast, isNext, isPast, menu }: Props): ReactNode {
  const { t } = useTranslation();
  const { run, replies } = turn;
  const again = useMutation({
    mutationFn: async () => send(run.sessionKey, await draftOf(turn)),
    onError: (error) => reportFailure(t("errors.send"), error),
  });
  if (isOpen(turn))
    return (
      <>
        {run.heldBy && <HeldNotice hold={run.heldBy} />}
        <Progress turn={turn} isNext={isNext} isPast={isPast} />
      </>
    );
  if (run.endedAt == null) return <p className="text-muted text-xs">{t("forks.cut")}</p>;
  if (run.status === "cancelled" && run.startedAt == null)
    return <p className="text-right text-muted text-xs">{t("chat.withdrawn")}</p>;

  const resend = run.isJobRun ? (
    <RunJobAgain
      runId={run.id}
      label={t("jobs.runAgain")}
      onRunning={() => report({ title: t("jobs.runningAgain") }, 5000)}
    />
  ) : (
    <Button disabled={again.isPending} onClick={() => again.mutate()}>
      {t("chat.sendAgain")}
    </Button>
  );
  // A message sent here would not count for a step, which is retried in its dispatch.
  const retry =
    isLast &&
    (run.dispatchId ? (
      <Link to="/dispatches/$id" params={{ id: run.dispatchId }} className="text-link underline">
        {t("dispatches.retryThere")}
      </Link>
    ) : (
      resend
    ));
  const isSilent = run.status === "completed" && !run.output && replies.every((reply) => reply.tools.length === 0);
  return (
    <>
      {run.cause && <Notice tone="error" title={t(`causes.${run.cause}`)} detail={run.error} actions={retry} />}
      {isSilent && <Notice tone="info" title={t("chat.noOutput")} detail={t("chat.noOutputDetail")} actions={retry} />}
      <Figures run={run} menu={menu} />
    </>
  );
}
