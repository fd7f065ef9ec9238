import type { Schemas } from "~/lib/api/client";
import { formatTotalCost } from "~/lib/format";

export function tokensOf({ usage }: { usage: Schemas["Usage"] }): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
}

export function costOf({ costUsd, unpricedRuns, unmeasuredRuns }: Schemas["Figures"]): string {
  return formatTotalCost(costUsd, unpricedRuns + unmeasuredRuns);
}
