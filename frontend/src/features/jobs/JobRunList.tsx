import { Calendar03Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { RunJobAgain } from "~/components/domain/RunJobAgain";
import { MendLink, SettingLink } from "~/components/domain/SettingLink";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { EmptyState } from "~/components/ui/EmptyState";
import { FormError } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { StatusDot } from "~/components/ui/StatusBadge";
import { api, call } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { formatCount, formatDateTime, formatDuration, formatTotalCost } from "~/lib/format";
import { type JobRun, runsQuery } from "./queries";
import { runStatusLabel } from "./runStatus";

const DELIVERY_TONES = { pending: "warning", delivered: "complete", failed: "error" } as const;

/** Shows a run's conversation or its dispatch as it goes on. */
export type LiveView = (props: { run: JobRun }) => ReactNode;

function Deliveries({ run: { id, deliveries }, at }: { run: JobRun; at: AsOf }): ReactNode {
  const { t } = useTranslation();

  const retry = useMutation({
    mutationFn: () => call(api.POST("/api/hermes-runs/{id}/redeliver", { params: { path: { id } } })),
  });

  return (
    <div className="grid justify-items-start gap-1">
      {deliveries.map(({ channel, name, status, error, nextAttemptAt }) => (
        <p key={channel} className="wrap-anywhere text-xs">
          <StatusDot tone={DELIVERY_TONES[status]} /> {t(`jobs.deliveries.${status}`, { name: name ?? channel })}{" "}
          <span className="text-muted">
            {error} {error && nextAttemptAt && t("jobs.nextAttempt", { time: formatDateTime(nextAttemptAt) })}
          </span>
        </p>
      ))}
      {at === undefined && deliveries.some(({ status }) => status === "failed") && (
        <AdminsOnly>
          <Button disabled={retry.isPending} onClick={() => retry.mutate()}>
            {t("jobs.redeliver")}
          </Button>
        </AdminsOnly>
      )}
      {deliveries.some(({ status, error }) => status !== "delivered" && error) && <SettingLink setting="channels" />}
      <FormError>{retry.error?.message}</FormError>
    </div>
  );
}

function JobRunRow({
  run,
  at,
  showsJobName,
  isLatest,
  Live,
}: {
  run: JobRun;
  at: AsOf;
  showsJobName: boolean;
  isLatest: boolean;
  Live: LiveView;
}): ReactNode {
  const { t } = useTranslation();
  const { status, sessionKey, dispatchId, durationMs, costUsd } = run;
  const [wasRunning] = useState(run.endedAt == null && status !== "skipped");
  // It does not close under the reader when a newer run begins.
  const [startsOpen] = useState(wasRunning || isLatest);
  // After the run ends, show its output and not its conversation, which the user may have continued.
  const isLive = run.endedAt == null || (wasRunning && !!dispatchId);
  const shown = runStatusLabel(run);

  const canRetry =
    at === undefined &&
    run.runner === "studio" &&
    !isLive &&
    (run.incomplete || (run.failedTools.length > 0 && !dispatchId) || status === "failure" || status === "timeout");

  const warnings = [
    run.late && t("jobs.late"),
    run.skipReason && t(`jobs.skips.${run.skipReason}`, { number: formatCount(run.skipped) }),
    run.unanswered.length > 0 && status === "success" && t("jobs.unanswered"),
    run.denied.length > 0 && t("jobs.denied"),
    run.deliveries.some(({ status, error }) => status !== "delivered" && error) && t("jobs.notDelivered"),
  ].filter(Boolean);

  const figures =
    durationMs == null
      ? []
      : [
          formatDuration(durationMs),
          ...(run.tokens > 0 ? [t("jobs.tokens", { number: formatCount(run.tokens) })] : []),
          costUsd == null ? t("jobs.unknownCost") : formatTotalCost(costUsd, run.uncostedRuns),
        ];

  const summary = (
    <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 py-1">
      <span className="font-mono text-xs">{formatDateTime(run.startedAt)}</span>
      {showsJobName && <span className="max-w-56 truncate font-medium text-text">{run.jobName}</span>}
      <span className="flex items-center gap-2 text-text">
        <StatusDot tone={shown.tone} />
        {shown.text}
      </span>
      <span className="text-warning text-xs">{warnings.join(" · ")}</span>
      <span className="font-mono text-xs sm:ml-auto">{figures.join(" · ")}</span>
    </span>
  );

  if (status === "skipped") return <li className="flex py-1 pr-2 pl-7.5 text-muted">{summary}</li>;

  return (
    <li>
      <Disclosure summary={summary} startsOpen={startsOpen}>
        {run.late && run.dueAt && <p className="text-muted">{t("jobs.wasDue", { time: formatDateTime(run.dueAt) })}</p>}
        {isLive && (sessionKey || dispatchId) ? (
          <Live run={run} />
        ) : (
          <>
            {run.output ? (
              <SessionContext value={sessionKey}>
                <Markdown text={run.output} streaming={false} />
              </SessionContext>
            ) : (
              !run.error && <p className="text-muted">{t(run.endedAt ? "jobs.noOutput" : "jobs.preparing")}</p>
            )}
            {run.error && (
              <Notice
                tone="error"
                title={t("jobs.statuses.failure")}
                detail={run.error}
                actions={<MendLink code={run.errorCode} cause={run.cause} />}
              />
            )}
          </>
        )}
        {run.failedTools.length > 0 && !isLive && (
          <Notice tone="info" title={t("jobs.failedStepsDetail")} detail={[...new Set(run.failedTools)].join(", ")} />
        )}
        {run.unanswered.length > 0 && (
          <Notice tone="info" title={t("jobs.unansweredDetail")} detail={run.unanswered.join("; ")} />
        )}
        {run.denied.length > 0 && <Notice tone="info" title={t("jobs.deniedDetail")} detail={run.denied.join("; ")} />}
        {canRetry && <RunJobAgain runId={run.id} label={t(dispatchId ? "common.retry" : "jobs.runAgain")} />}
        {run.silent && <p className="text-muted text-xs">{t("jobs.silent")}</p>}
        {run.deliveries.length > 0 && <Deliveries run={run} at={at} />}
        {sessionKey && (
          <Link to="/chat/$sessionKey" params={{ sessionKey }} className="justify-self-start text-link underline">
            {t("jobs.openChat")}
          </Link>
        )}
        {dispatchId && (
          <Link to="/dispatches/$id" params={{ id: dispatchId }} className="justify-self-start text-link underline">
            {t("jobs.openDispatch")}
          </Link>
        )}
      </Disclosure>
    </li>
  );
}

/** The runs of one job, or of all jobs without `jobId`. */
export function JobRunList({ jobId, at, Live }: { jobId?: string; at: AsOf; Live: LiveView }): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(runsQuery(jobId, at));

  return (
    <QueryState query={query}>
      {(runs) =>
        runs.length === 0 ? (
          <EmptyState
            icon={Calendar03Icon}
            title={t("jobs.noRuns")}
            description={t(jobId ? "jobs.noRunsDetail" : "jobs.about")}
          />
        ) : (
          <>
            <ol aria-label={t("jobs.runs")} className="divide-y divide-line-subtle rounded-lg border bg-card">
              {runs.map((run) => (
                <JobRunRow
                  key={run.id}
                  run={run}
                  at={at}
                  showsJobName={!jobId}
                  isLatest={run === runs.find(({ status }) => status !== "skipped")}
                  Live={Live}
                />
              ))}
            </ol>
            {query.hasNextPage && (
              <Button className="mt-2" disabled={query.isFetching} onClick={() => query.fetchNextPage()}>
                {t("common.more")}
              </Button>
            )}
          </>
        )
      }
    </QueryState>
  );
}
