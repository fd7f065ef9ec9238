import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn, refetchOnClock } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Budget = Schemas["Budget"];

/** Something that a budget can be for. */
export interface BudgetTarget {
  scope: Schemas["BudgetScope"];
  scopeId?: string;
  name: string;
}

export function budgetsQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["budgets", at],
    queryFn: async () => (await call(api.GET("/api/budgets", { params: { query: { at: at?.toString() } } }))).budgets,
    meta: {
      showsSpend: true,
      ...refetchOn(
        "budget.",
        "price.",
        "run.completed",
        "run.failed",
        "run.cancelled",
        "run.interrupted",
        "run.held",
        "run.released",
      ),
    },
    ...(at === undefined && refetchOnClock(60_000)),
    ...asOfOptions(at),
  });
}
