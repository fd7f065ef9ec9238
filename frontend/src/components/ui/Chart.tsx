import type { ReactNode } from "react";
import { Area, Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";

export const CHART_COLOURS = ["blue", "green", "purple", "orange"]
  .map((name) => `var(--accent-${name})`)
  .concat("var(--theme-muted)");

export interface Series<Row> {
  name: string;
  value: (row: Row) => number | null;
  colour?: string;
}

export interface ChartProps<Row> {
  label: string;
  kind: "stacked" | "bar" | "line" | "area";
  rows: Row[];
  name: (row: Row) => string;
  series: Series<Row>[];
  format: (value: number) => string;
  /** The values are counts, so the axis shows no fractions. */
  integersOnly?: boolean;
}

export const CHART_TICK = { fill: "var(--theme-muted)", fontSize: 11 };
const TOOLTIP_STYLE = { background: "var(--theme-card2)", border: "1px solid var(--theme-border)", borderRadius: 8 };

export function Chart<Row>({ label, kind, rows, name, series, format, integersOnly }: ChartProps<Row>): ReactNode {
  const colouredSeries = series.map((one, index) => ({
    colour: CHART_COLOURS[index % CHART_COLOURS.length],
    index,
    ...one,
  }));

  const data = rows.map((row) => ({ name: name(row), ...series.map(({ value }) => value(row)) }));

  const shapes = colouredSeries.map(({ name, colour, index }) => {
    const common = { name, dataKey: String(index), isAnimationActive: false, fill: colour };
    const line = { ...common, stroke: colour, strokeWidth: 2, dot: rows.length < 40 && { r: 2, fillOpacity: 1 } };
    if (kind === "line") return <Line key={index} {...line} />;
    if (kind === "area") return <Area key={index} {...line} fillOpacity={0.15} />;
    return <Bar key={index} {...common} maxBarSize={48} stackId={kind === "stacked" ? "all" : undefined} />;
  });

  return (
    <figure className="min-w-0">
      <ComposedChart responsive aria-label={label} data={data} className="h-52 w-full" margin={{ top: 8, right: 8 }}>
        <CartesianGrid vertical={false} stroke="var(--theme-border-subtle)" />
        <XAxis dataKey="name" tick={CHART_TICK} tickLine={false} minTickGap={16} stroke="var(--theme-border)" />
        <YAxis
          width="auto"
          tick={CHART_TICK}
          tickLine={false}
          axisLine={false}
          tickFormatter={format}
          allowDecimals={!integersOnly}
        />
        <Tooltip
          isAnimationActive={false}
          contentStyle={TOOLTIP_STYLE}
          cursor={{ stroke: "var(--theme-muted)" }}
          formatter={(value) => format(Number(value))}
        />
        {shapes}
      </ComposedChart>
      <figcaption className="flex flex-wrap gap-x-4 pt-1 text-muted text-xs">
        {colouredSeries.map(({ name, colour, index }) => (
          <span key={index} className="flex min-w-0 items-center gap-1.5">
            <span className="size-2 shrink-0 rounded-sm" style={{ background: colour }} />
            <span className="truncate">{name}</span>
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
