import i18next from "i18next";
import { formatCost, formatCount, formatTotalCost } from "~/lib/format";
import type { Budget } from "./queries";

/** How much of each of a budget's limits is used. */
export function spentText({ limitUsd, limitTokens, spentUsd, spentTokens, uncostedRuns }: Budget): string {
  return [
    limitUsd !== null &&
      i18next.t("budgets.spent", { spent: formatTotalCost(spentUsd, uncostedRuns), limit: formatCost(limitUsd) }),
    limitTokens !== null &&
      i18next.t("budgets.spentTokens", { spent: formatCount(spentTokens), limit: formatCount(limitTokens) }),
  ]
    .filter(Boolean)
    .join(" · ");
}
