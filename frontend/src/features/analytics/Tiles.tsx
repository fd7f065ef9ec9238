// Headline figures.

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Sparkline } from "~/components/ui/Chart";
import type { Schemas } from "~/lib/api/client";
import { formatCompact, formatCount, formatDuration, formatPercent } from "~/lib/format";
import { type Analytics, costOf, tokensOf } from "./queries";

interface TileProps {
  label: string;
  value: string;
  detail?: string;
  trend?: number[];
}

function Tile({ label, value, detail, trend }: TileProps): ReactNode {
  return (
    <div className="min-w-0 rounded-lg border bg-card p-3">
      <dt className="text-muted">{label}</dt>
      <dd>
        <p className="truncate font-mono text-xl">{value}</p>
        <p className="text-muted text-xs">{detail}</p>
        {trend && <Sparkline values={trend} />}
      </dd>
    </div>
  );
}

export function PeriodTiles({ analytics }: { analytics: Analytics }): ReactNode {
  const { t } = useTranslation();
  const { period, totals, approvalWait, cycleTime } = analytics;

  const spread = (of: Schemas["Distribution"] | null): Omit<TileProps, "label"> =>
    of
      ? {
          value: formatDuration(of.medianMs),
          detail: t("analytics.spread", { count: of.count, p90: formatDuration(of.p90Ms) }),
        }
      : { value: "–", detail: t("analytics.quiet") };

  const unmeasured = period.unmeasuredRuns > 0 && t("analytics.unmeasured", { count: period.unmeasuredRuns });
  const unpriced = period.unpricedRuns > 0 && t("analytics.unpriced", { count: period.unpricedRuns });

  return (
    <dl className="grid grid-cols-2 gap-4 lg:grid-cols-4">
      {(["events", "sessions", "userMessages", "toolCalls"] as const).map((name) => (
        <Tile
          key={name}
          label={t(`analytics.${name}`)}
          value={formatCount(period[name])}
          detail={t("analytics.allTime", { figure: formatCount(totals[name]) })}
        />
      ))}
      <Tile
        label={t("analytics.cost")}
        value={costOf(period)}
        detail={
          [unpriced, unmeasured].filter(Boolean).join(" · ") || t("analytics.allTime", { figure: costOf(totals) })
        }
      />
      <Tile
        label={t("analytics.cacheHitRate")}
        value={period.cacheHitRate === null ? "–" : formatPercent(period.cacheHitRate)}
        detail={t("analytics.cacheDetail")}
      />
      <Tile label={t("analytics.approvalWait")} {...spread(approvalWait)} />
      <Tile label={t("analytics.cycleTime")} {...spread(cycleTime)} />
    </dl>
  );
}

export function TodayTiles({ analytics }: { analytics: Analytics }): ReactNode {
  const { t } = useTranslation();
  const { days, period, activeSessions, openRuns } = analytics;
  const today = days.at(-1) ?? period;

  return (
    <dl className="grid grid-cols-2 gap-4 max-sm:*:first:col-span-2 sm:grid-cols-3 lg:col-span-3">
      <Tile
        label={t("dashboard.active")}
        value={formatCount(activeSessions)}
        detail={t("dashboard.activeDetail", { count: openRuns })}
      />
      <Tile
        label={t("dashboard.tokensToday")}
        value={
          tokensOf(today) === 0 && today.unmeasuredRuns > 0 ? t("analytics.unknown") : formatCompact(tokensOf(today))
        }
        detail={t("dashboard.overDays", { figure: formatCompact(tokensOf(period)) })}
        trend={days.map(tokensOf)}
      />
      <Tile
        label={t("dashboard.costToday")}
        value={costOf(today)}
        detail={t("dashboard.overDays", { figure: costOf(period) })}
        trend={days.map((day) => day.costUsd ?? 0)}
      />
    </dl>
  );
}

export function Totals({ totals }: { totals: Analytics["totals"] }): ReactNode {
  const { t } = useTranslation();

  const figures = {
    [t("analytics.sessions")]: formatCount(totals.sessions),
    [t("analytics.messages")]: formatCount(totals.userMessages + totals.replies),
    [t("analytics.toolCalls")]: formatCount(totals.toolCalls),
    [t("analytics.tokens")]: formatCount(tokensOf(totals)),
    [t("analytics.cost")]: costOf(totals),
  };

  return (
    <dl className="divide-y divide-line-subtle">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name} className="flex justify-between gap-4 py-2.5">
          <dt className="text-muted">{name}</dt>
          <dd className="font-mono">{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
