import type { ReactNode } from "react";
import { Area, Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";

export const COLOURS = ["blue", "green", "purple", "orange"]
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
  /** The values are counts. */
  whole?: boolean;
}

const TICK = { fill: "var(--theme-muted)", fontSize: 11 };
const TIP = { background: "var(--theme-card2)", border: "1px solid var(--theme-border)", borderRadius: 8 };

export function Chart<Row>({ label, kind, rows, name, series, format, whole }: ChartProps<Row>): ReactNode {
  const drawn = series.map((one, place) => ({ colour: COLOURS[place % COLOURS.length], place, ...one }));
  const data = rows.map((row) => ({ name: name(row), ...series.map(({ value }) => value(row)) }));
  const shapes = drawn.map(({ name, colour, place }) => {
    const common = { name, dataKey: String(place), isAnimationActive: false, fill: colour };
    const line = { ...common, stroke: colour, strokeWidth: 2, dot: rows.length < 40 && { r: 2, fillOpacity: 1 } };
    if (kind === "line") return <Line key={place} {...line} />;
    if (kind === "area") return <Area key={place} {...line} fillOpacity={0.15} />;
    return <Bar key={place} {...common} maxBarSize={48} stackId={kind === "stacked" ? "all" : undefined} />;
  });
  return (
    <figure className="min-w-0">
      <ComposedChart responsive aria-label={label} data={data} className="h-52 w-full" margin={{ top: 8, right: 8 }}>
        <CartesianGrid vertical={false} stroke="var(--theme-border-subtle)" />
        <XAxis dataKey="name" tick={TICK} tickLine={false} minTickGap={16} stroke="var(--theme-border)" />
        <YAxis
          width="auto"
          tick={TICK}
          tickLine={false}
          axisLine={false}
          tickFormatter={format}
          allowDecimals={!whole}
        />
        <Tooltip
          isAnimationActive={false}
          contentStyle={TIP}
          cursor={{ stroke: "var(--theme-muted)" }}
          formatter={(value) => format(Number(value))}
        />
        {shapes}
      </ComposedChart>
      <figcaption className="flex flex-wrap gap-x-4 pt-1 text-muted text-xs">
        {drawn.map(({ name, colour, place }) => (
          <span key={place} className="flex min-w-0 items-center gap-1.5">
            <span className="size-2 shrink-0 rounded-sm" style={{ background: colour }} />
            <span className="truncate">{name}</span>
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

/** A trend without axes, beside a figure that says it in words. */
export function Sparkline({ values }: { values: number[] }): ReactNode {
  return (
    <div aria-hidden>
      <ComposedChart
        responsive
        accessibilityLayer={false}
        data={values.map((value) => ({ value }))}
        className="h-9 w-full"
      >
        <Area dataKey="value" isAnimationActive={false} stroke={COLOURS[0]} fill={COLOURS[0]} fillOpacity={0.15} />
      </ComposedChart>
    </div>
  );
}
