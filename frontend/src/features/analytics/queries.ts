import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import i18next from "i18next";
import { api, call, type Schemas } from "~/lib/api";
import { formatCost } from "~/lib/format";
import { following } from "~/lib/queries";

export type Analytics = Schemas["Analytics"];

export const TIMEZONE: string = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function analyticsQuery(days: number, follows = ["session.", "run.", "tool.", "approval.", "task.moved"]) {
  return queryOptions({
    queryKey: ["analytics", days],
    queryFn: () => call(api.GET("/api/analytics", { params: { query: { days, timezone: TIMEZONE } } })),
    placeholderData: keepPreviousData,
    // Hours and days end without an event.
    refetchInterval: 300_000,
    gcTime: 0,
    meta: following(...follows),
  });
}

export function pricesQuery(source: "user" | "list") {
  return queryOptions({
    queryKey: ["prices", source],
    queryFn: () => call(api.GET("/api/prices", { params: { query: { source } } })),
    meta: source === "user" ? following("price.") : undefined,
  });
}

export function tokensOf({ usage }: { usage: Schemas["Usage"] }): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
}

export function costOf({ costUsd }: { costUsd: number | null }): string {
  return costUsd === null ? i18next.t("analytics.unknown") : formatCost(costUsd);
}
