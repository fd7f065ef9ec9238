// What changed against the previous span, and what cost most, in sentences.

import i18next from "i18next";
import type { Schemas } from "~/lib/api/client";
import { formatCompact, formatCost, formatCount, formatPercent, formatTotalCost } from "~/lib/format";
import { workName } from "~/lib/workAddress";
import { costOf, tokensOf } from "./figures";

type Figures = Schemas["Figures"];

const hasUnpriced = (figures: Figures): boolean => figures.unpricedRuns > 0;

function comparison(now: number, before: number, previous: string): string {
  if (before === 0) return i18next.t("analytics.findings.noneBefore");
  const change = Math.round((now / before - 1) * 100) / 100;
  if (change === 0) return i18next.t("analytics.findings.same");
  return i18next.t(`analytics.findings.${change > 0 ? "more" : "less"}`, {
    share: formatPercent(Math.abs(change)),
    previous,
  });
}

/**
 * The first is the headline, which names whose figures they are if `name` is given. If a model in either span has no
 * price, tokens are compared in place of costs.
 */
export function findings(now: Figures, { items, previous }: Schemas["Breakdown"], name = ""): string[] {
  const { t } = i18next;
  const cost = now.costUsd ?? 0;
  const [tokens, tokensBefore] = [tokensOf(now), tokensOf(previous)];
  if (tokens === 0 && cost === 0) {
    const used =
      tokensBefore > 0 &&
      t("analytics.findings.usedBefore", { tokens: formatCompact(tokensBefore), cost: costOf(previous) });
    return [t(now.unmeasuredRuns > 0 ? "analytics.findings.unmeasured" : "analytics.findings.nothing"), used].filter(
      (line) => line !== false,
    );
  }

  const byCost = cost > 0 && !hasUnpriced(now) && !hasUnpriced(previous);
  const amountOf = (spent: Schemas["Spent"]): number => (byCost ? (spent.costUsd ?? 0) : spent.tokens);
  const format = (amount: number): string =>
    byCost ? formatCost(amount) : t("jobs.tokens", { number: formatCompact(amount) });
  const [total, totalBefore] = byCost ? [cost, previous.costUsd ?? 0] : [tokens, tokensBefore];
  const lines: string[] = [
    t(`analytics.findings.${byCost ? "spent" : "used"}${name ? "By" : ""}`, {
      name,
      amount: byCost ? costOf(now) : format(total),
      comparison: comparison(total, totalBefore, byCost ? costOf(previous) : format(totalBefore)),
    }),
  ];
  if (!byCost && cost > 0) lines.push(t("analytics.findings.cost", { cost: costOf(now) }));

  const [top] = cost > 0 ? items : items.toSorted((a, b) => b.spent.tokens - a.spent.tokens);
  if (top) {
    const { costUsd, uncostedRuns } = top.spent;
    lines.push(
      t(cost > 0 ? "analytics.findings.costliest" : "analytics.findings.busiest", {
        name: workName(top.work),
        amount: cost > 0 ? formatTotalCost(costUsd, uncostedRuns) : format(top.spent.tokens),
        share: formatPercent(Math.min(1, cost > 0 ? (costUsd ?? 0) / cost : top.spent.tokens / tokens)),
      }),
    );
  }

  const riseOf = (item: Schemas["WorkSpending"]): number => amountOf(item.spent) - amountOf(item.previous);
  const [risen] = items.toSorted((a, b) => riseOf(b) - riseOf(a));
  if (risen && totalBefore > 0 && riseOf(risen) > total / 20) {
    const [from, to] = [format(amountOf(risen.previous)), format(amountOf(risen.spent))];
    lines.push(t("analytics.findings.rise", { name: workName(risen.work), from, to }));
  }
  if (now.errors !== previous.errors) {
    const [from, to] = [formatCount(previous.errors), formatCount(now.errors)];
    lines.push(
      t(now.errors > previous.errors ? "analytics.findings.errorsUp" : "analytics.findings.errorsDown", { from, to }),
    );
  }
  return lines;
}
