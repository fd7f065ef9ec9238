// Headline figures.

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { formatCompact, formatCount, formatDuration, formatPercent } from "~/lib/format";
import { usePerson } from "~/lib/people";
import { costOf, tokensOf } from "./figures";
import type { Analytics } from "./queries";

interface TileProps {
  label: string;
  value: string;
  detail?: string;
}

function Tile({ label, value, detail }: TileProps): ReactNode {
  return (
    <div className="min-w-0 rounded-lg border bg-card p-3">
      <dt className="text-muted">{label}</dt>
      <dd>
        <p className="truncate font-mono text-xl">{value}</p>
        <p className="text-muted text-xs">{detail}</p>
      </dd>
    </div>
  );
}

export function PeriodTiles({ analytics }: { analytics: Analytics }): ReactNode {
  const { t } = useTranslation();
  const { hasPeople } = usePerson();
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
    <dl className="grid grid-cols-2 gap-4 lg:grid-cols-5">
      {(["sessions", "userMessages", "replies", "toolCalls", "events"] as const).map((name) => (
        <Tile
          key={name}
          label={t(hasPeople && name === "userMessages" ? "rights.messages" : `analytics.${name}`)}
          value={formatCount(period[name])}
          detail={t("analytics.allTime", { figure: formatCount(totals[name]) })}
        />
      ))}
      <Tile
        label={t("analytics.cost")}
        value={costOf(period)}
        detail={[t("analytics.allTime", { figure: costOf(totals) }), unpriced, unmeasured].filter(Boolean).join(" · ")}
      />
      <Tile
        label={t("analytics.tokens")}
        value={tokensOf(period) === 0 && unmeasured ? t("analytics.unknown") : formatCompact(tokensOf(period))}
        detail={t("analytics.allTime", { figure: formatCompact(tokensOf(totals)) })}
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
