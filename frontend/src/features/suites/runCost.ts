import i18next from "i18next";
import { formatCost } from "~/lib/format";
import type { SuiteRun } from "./queries";

/** What a run has cost, which says so if that leaves replays out. Undefined until it has a result. */
export function runCost({ costUsd, done, tally }: SuiteRun): string | undefined {
  if (done === 0) return undefined;
  if (costUsd === null) return i18next.t("suiteRuns.unknownCost");
  const figure = formatCost(costUsd);
  return tally.meanCostUsd === null ? i18next.t("usage.atLeast", { figure }) : figure;
}
