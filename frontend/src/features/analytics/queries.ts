import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn, refetchOnClock } from "~/lib/api/queries";
import { formatTotalCost, TIMEZONE } from "~/lib/format";

export type Analytics = Schemas["Analytics"];

export function analyticsQuery(days: number, follows = ["session.", "run.", "tool.", "approval.", "task.moved"]) {
  return queryOptions({
    queryKey: ["analytics", days],
    queryFn: () => call(api.GET("/api/analytics", { params: { query: { days, timezone: TIMEZONE } } })),
    placeholderData: keepPreviousData,
    ...refetchOnClock(300_000),
    gcTime: 0,
    meta: { ...refetchOn(...follows), showsSpend: true },
  });
}

export function pricesQuery(source: "user" | "list") {
  return queryOptions({
    queryKey: ["prices", source],
    queryFn: () => call(api.GET("/api/prices", { params: { query: { source } } })),
    meta: source === "user" ? refetchOn("price.") : undefined,
  });
}

export function tokensOf({ usage }: { usage: Schemas["Usage"] }): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
}

export function costOf({ costUsd, unpricedRuns, unmeasuredRuns }: Schemas["Figures"]): string {
  return formatTotalCost(costUsd, unpricedRuns + unmeasuredRuns);
}
