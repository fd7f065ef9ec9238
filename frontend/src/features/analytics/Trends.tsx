// Figures over time.

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CHART_COLOURS, Chart, type ChartProps, type Series } from "~/components/ui/Chart";
import { Disclosure } from "~/components/ui/Disclosure";
import { Panel } from "~/components/ui/Panel";
import { Table } from "~/components/ui/Table";
import type { Schemas } from "~/lib/api/client";
import { formatCost, formatCount, formatPercent, formatShortDay, formatTime } from "~/lib/format";
import type { Analytics } from "./queries";

type Day = Schemas["DayFigures"];
type Period = Day | Schemas["HourFigures"];

function Trend<Row extends Period>({
  className,
  note,
  ...chart
}: Omit<ChartProps<Row>, "name"> & { className?: string; note?: string }): ReactNode {
  const { t } = useTranslation();
  const { label, rows, series, format } = chart;
  const name = (row: Period): string => ("date" in row ? formatShortDay(row.date) : formatTime(row.start));
  const show = (value: number | null): string => (value === null ? "–" : format(value));

  const columns = [
    { title: t(rows.some((row) => "date" in row) ? "analytics.day" : "analytics.hour"), cell: name },
    ...series.map(({ name, value }) => ({ title: name, cell: (row: Row) => show(value(row)), numeric: true })),
  ];

  return (
    <Panel title={label} className={className}>
      {rows.some((row) => series.some(({ value }) => value(row))) ? (
        <>
          <Chart {...chart} name={name} />
          <Disclosure summary={t("analytics.asTable")} className="-mx-2 -mb-2 text-xs">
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

export function ActivityTrend({ days }: { days: Day[] }): ReactNode {
  const { t } = useTranslation();
  const series: Series<Day>[] = [
    { name: t("analytics.messages"), value: (day) => day.userMessages + day.replies },
    { name: t("analytics.toolCalls"), value: (day) => day.toolCalls },
    { name: t("analytics.approvals"), value: (day) => day.approvals },
    { name: t("analytics.errors"), value: (day) => day.errors, colour: "var(--theme-danger)" },
  ];
  return (
    <Trend
      label={t("analytics.activity")}
      kind="stacked"
      rows={days}
      series={series}
      format={formatCount}
      integersOnly
    />
  );
}

export function CostTrend({ analytics: { days, period } }: { analytics: Analytics }): ReactNode {
  const { t } = useTranslation();
  const names = [...new Set(period.models.map(({ model }) => model))];
  const shownNames = names.length > CHART_COLOURS.length ? names.slice(0, CHART_COLOURS.length - 1) : names;

  const cost = (includes: (model: string | null) => boolean) => (day: Day) =>
    day.costUsd === null
      ? null
      : day.models.reduce((sum, { model, costUsd }) => sum + (includes(model) ? costUsd : 0), 0);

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
      label={t("analytics.costByDay")}
      note={note}
      kind="stacked"
      rows={days}
      series={series}
      format={formatCost}
    />
  );
}

export function ContextTrend({
  label,
  rows,
  className,
}: {
  label: string;
  rows: Period[];
  className?: string;
}): ReactNode {
  const { t } = useTranslation();
  const series: Series<Period>[] = [
    { name: t("analytics.contextMean"), value: (period) => period.contextPercent },
    { name: t("analytics.contextPeak"), value: (period) => period.contextPeakPercent, colour: CHART_COLOURS[2] },
  ];
  const format = (percent: number): string => formatPercent(percent / 100);
  return <Trend label={label} kind="area" rows={rows} series={series} format={format} className={className} />;
}
