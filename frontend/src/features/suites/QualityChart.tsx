import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CartesianGrid, ErrorBar, LabelList, Scatter, ScatterChart, XAxis, YAxis } from "recharts";
import { CHART_COLOURS, CHART_TICK } from "~/components/ui/Chart";
import { Panel } from "~/components/ui/Panel";
import type { Schemas } from "~/lib/api/client";
import { formatCost, formatPercent } from "~/lib/format";
import { type NamedAgent, variantName } from "./names";

/** Each variant's pass rate, with its interval, against its mean cost. */
export function QualityChart({
  variants,
  agents,
}: {
  variants: Schemas["VariantTally"][];
  agents: NamedAgent[];
}): ReactNode {
  const { t } = useTranslation();
  const rated = variants.flatMap(({ variant, tally: { passRate, meanCostUsd: cost } }, index) => {
    if (!passRate) return [];
    const { rate, low, high } = passRate;
    const colour = CHART_COLOURS[index % CHART_COLOURS.length];
    const interval = [rate - low, high - rate];
    // The colours repeat, so a point also has a number.
    return [{ number: index + 1, label: variantName(variant, agents), colour, cost, rate, interval }];
  });
  const points = rated.filter(({ cost }) => cost !== null);
  const unpriced = rated.filter(({ cost }) => cost === null).map(({ label }) => label);

  return (
    <Panel title={t("suiteRuns.chart")}>
      {points.length === 0 ? (
        <p className="m-auto py-8 text-center text-muted">
          {t(rated.length === 0 ? "suiteRuns.chartEmpty" : "suiteRuns.chartNoCosts")}
        </p>
      ) : (
        <figure className="min-w-0">
          <ScatterChart
            responsive
            aria-label={t("suiteRuns.chart")}
            className="h-52 w-full"
            margin={{ top: 12, right: 24 }}
          >
            <CartesianGrid stroke="var(--theme-border-subtle)" />
            <XAxis
              type="number"
              dataKey="cost"
              tick={CHART_TICK}
              tickLine={false}
              tickFormatter={formatCost}
              stroke="var(--theme-border)"
            />
            <YAxis
              type="number"
              dataKey="rate"
              domain={[0, 1]}
              width="auto"
              tick={CHART_TICK}
              tickLine={false}
              axisLine={false}
              tickFormatter={formatPercent}
            />
            {points.map((point) => (
              <Scatter key={point.number} data={[point]} fill={point.colour} isAnimationActive={false}>
                <ErrorBar dataKey="interval" direction="y" stroke={point.colour} isAnimationActive={false} />
                <LabelList dataKey="number" position="right" {...CHART_TICK} />
              </Scatter>
            ))}
          </ScatterChart>
          <figcaption className="flex flex-wrap gap-x-4 pt-1 text-muted text-xs">
            {points.map(({ number, label, colour }) => (
              <span key={number} className="flex min-w-0 items-center gap-1.5">
                <span className="size-2 shrink-0 rounded-full" style={{ background: colour }} />
                <span className="truncate">{`${number} ${label}`}</span>
              </span>
            ))}
            <span className="w-full pt-1">{t("suiteRuns.chartAxes")}</span>
          </figcaption>
        </figure>
      )}
      {points.length > 0 && unpriced.length > 0 && (
        <p className="wrap-anywhere text-warning text-xs">
          {t("suiteRuns.chartLeftOut", { list: unpriced.join(", ") })}
        </p>
      )}
    </Panel>
  );
}
