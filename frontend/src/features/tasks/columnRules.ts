import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";
import type { Column } from "./queries";

export type ColumnRule = Schemas["TaskColumn"];

export function columnRulesQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["task columns", at],
    queryFn: async () =>
      (await call(api.GET("/api/task-columns", { params: { query: { at: at?.toString() } } }))).columns,
    meta: refetchOn("board."),
    ...asOfOptions(at),
  });
}

export function ruleOf(
  rules: ColumnRule[] | undefined,
  projectId: string | null | undefined,
  column: Column,
): ColumnRule | undefined {
  return rules?.find((rule) => rule.column === column && rule.projectId === (projectId || null));
}
