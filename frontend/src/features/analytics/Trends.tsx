// Figures over time.

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CHART_COLOURS, Chart, type ChartProps, type Series } from "~/components/ui/Chart";
import { Disclosure } from "~/components/ui/Disclosure";
import { Panel } from "~/components/ui/Panel";
import { Table } from "~/components/ui/Table";
import type { Schemas } from "~/lib/api/client";
import { formatCompact, formatCost, formatCount, formatPercent, formatShortDay, formatTime } from "~/lib/format";
import { DrillChart } from "./DrillChart";
import { tokensOf } from "./figures";

export type Period = Schemas["DayFigures"] | Schemas["HourFigures"];

interface Drillable {
  rows: Period[];
  onPick: (row: Period) => void;
}

function Trend({
  note,
  onPick,
  ...chart
}: Omit<ChartProps<Period>, "name"> & Partial<Drillable> & { note?: string }): ReactNode {
  const { t, i18n } = useTranslation();
  const { label, rows, series, format } = chart;
  const hasTwoDays = rows.length > 25;
  const name = (row: Period): string => {
    if ("date" in row) return formatShortDay(row.date);
    const weekday = hasTwoDays ? `${new Date(row.start).toLocaleDateString(i18n.language, { weekday: "short" })} ` : "";
    return weekday + formatTime(row.start);
  };
  const show = (value: number | null): string => (value === null ? "–" : format(value));

  const columns = [
    { title: t(rows.some((row) => "date" in row) ? "analytics.day" : "analytics.hour"), cell: name },
    ...series.map(({ name, value }) => ({ title: name, cell: (row: Period) => show(value(row)), numeric: true })),
  ];

  return (
    <Panel title={label}>
      {rows.some((row) => series.some(({ value }) => value(row))) ? (
        <>
          {onPick ? <DrillChart {...chart} name={name} onPick={onPick} /> : <Chart {...chart} name={name} />}
          <Disclosure summary={t("analytics.asTable")} className="-mx-2 mt-auto -mb-2 text-xs">
            <Table label={label} columns={columns} rows={rows} className="max-h-64" />
          </Disclosure>
        </>
      ) : (
        <p className="m-auto py-8 text-muted">{t("analytics.quiet")}</p>
      )}
      {note && <p className="text-muted text-xs">{note}</p>}
    </Panel>
  );
}

export function ActivityTrend({ rows, onPick }: Drillable): ReactNode {
  const { t } = useTranslation();
  const series: Series<Period>[] = [
    { name: t("analytics.messages"), value: (day) => day.userMessages + day.replies },
    { name: t("analytics.toolCalls"), value: (day) => day.toolCalls },
    { name: t("analytics.approvals"), value: (day) => day.approvals },
    { name: t("analytics.errors"), value: (day) => day.errors, colour: "var(--theme-danger)" },
  ];
  return (
    <Trend
      label={t("analytics.activity")}
      kind="stacked"
      rows={rows}
      onPick={onPick}
      series={series}
      format={formatCount}
    />
  );
}

/** If no turn has a cost, it shows tokens, so that there are still bars to open. */
export function CostTrend({ rows, period, onPick }: Drillable & { period: Schemas["Figures"] }): ReactNode {
  const { t } = useTranslation();
  const names = [...new Set(period.models.map(({ model }) => model))];
  const shownNames = names.length > CHART_COLOURS.length ? names.slice(0, CHART_COLOURS.length - 1) : names;

  const hasCost = !!period.costUsd;
  const cost = (includes: (model: string | null) => boolean) => (row: Period) => {
    if (hasCost && row.costUsd === null) return null;
    return row.models
      .filter(({ model }) => includes(model))
      .reduce((sum, model) => sum + (hasCost ? model.costUsd : tokensOf(model)), 0);
  };

  const series = shownNames.map((name) => ({
    name: name ?? t("analytics.unknown"),
    value: cost((model) => model === name),
  }));

  if (shownNames !== names) {
    series.push({ name: t("analytics.otherModels"), value: cost((model) => !shownNames.includes(model)) });
  }
  const turns = period.unpricedRuns + period.unmeasuredRuns;
  const note = turns > 0 ? t("usage.uncosted", { turns }) : undefined;

  return (
    <Trend
      label={t(hasCost ? "analytics.costByModel" : "analytics.tokensByModel")}
      note={note}
      kind="stacked"
      rows={rows}
      onPick={onPick}
      series={series}
      format={hasCost ? formatCost : formatCompact}
    />
  );
}

export function ContextTrend({ label, rows }: { label: string; rows: Period[] }): ReactNode {
  const { t } = useTranslation();
  const series: Series<Period>[] = [
    { name: t("analytics.contextMean"), value: (period) => period.contextPercent },
    { name: t("analytics.contextPeak"), value: (period) => period.contextPeakPercent, colour: CHART_COLOURS[2] },
  ];
  const format = (percent: number): string => formatPercent(percent / 100);
  return <Trend label={label} kind="area" rows={rows} series={series} format={format} />;
}
