import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { TIMEZONE } from "~/lib/format";

export type Result = Schemas["SqlAnswer"] & { sql: string; tookMs: number };

export const schemaQuery = queryOptions({
  queryKey: ["sql-schema"],
  queryFn: () => call(api.GET("/api/analytics/schema")),
});

export const savedQuery = queryOptions({
  queryKey: ["saved-queries"],
  queryFn: async () => (await call(api.GET("/api/analytics/queries"))).queries,
  meta: refetchOn("query."),
});

export async function runSql(sql: string): Promise<Result> {
  const began = performance.now();
  const answer = await call(api.POST("/api/analytics/sql", { body: { sql, timezone: TIMEZONE } }));
  return { ...answer, sql, tookMs: Math.round(performance.now() - began) };
}
