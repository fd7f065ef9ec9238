import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api";
import { type At, whenPast } from "~/lib/moment";
import { following, onTheClock } from "~/lib/queries";

export type Budget = Schemas["Budget"];

/** Something that a budget can be for. */
export interface Payer {
  scope: Schemas["BudgetScope"];
  scopeId?: string;
  name: string;
}

export function budgetsQuery(at?: At) {
  return queryOptions({
    queryKey: ["budgets", at],
    queryFn: async () => (await call(api.GET("/api/budgets", { params: { query: { at: at?.toString() } } }))).budgets,
    meta: following(
      "budget.",
      "price.",
      "run.completed",
      "run.failed",
      "run.cancelled",
      "run.interrupted",
      "run.released",
    ),
    ...(at === undefined && onTheClock(60_000)),
    ...whenPast(at),
  });
}
