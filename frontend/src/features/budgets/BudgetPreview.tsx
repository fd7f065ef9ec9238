import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PreviewBox } from "~/components/domain/PreviewBox";
import { Table } from "~/components/ui/Table";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatCost, formatCount, formatDateTime, formatTimeOrDate } from "~/lib/format";
import { useDebounced } from "~/lib/useDebounced";

type NewBudget = Schemas["NewBudget"];

const hasLimit = ({ limitUsd, limitTokens }: NewBudget): boolean => limitUsd != null || limitTokens != null;

/** The times at which a budget would have stopped work. */
export function BudgetPreview({ budget }: { budget: NewBudget }): ReactNode {
  const { t } = useTranslation();
  const { value: body, isBehind } = useDebounced(budget);
  const query = useQuery({
    queryKey: ["budget preview", body],
    queryFn: ({ signal }) => call(api.POST("/api/budgets/preview", { body, signal })),
    enabled: hasLimit(body),
    placeholderData: hasLimit(body) ? keepPreviousData : undefined,
    retry: false,
    gcTime: 0,
  });

  const heldCost = ({ heldTurns, heldUsd }: Schemas["BudgetStop"]): string => {
    if (heldTurns === 0) return "–";
    return heldUsd === null ? t("usage.unknownCost") : formatCost(heldUsd);
  };

  return (
    <PreviewBox query={query} isBehind={isBehind} hint={hasLimit(budget) ? undefined : t("previews.budget.hint")}>
      {({ since, turns, stops }) => (
        <>
          <p role="status">
            {stops.length > 0 ? t("previews.budget.stops", { count: stops.length }) : t("previews.budget.noStops")}
          </p>
          {stops.length > 0 && (
            <Table
              label={t("previews.budget.times")}
              className="-mx-2 max-h-40 text-xs [&_thead]:bg-panel"
              rows={stops.toReversed()}
              columns={[
                { title: t("previews.budget.at"), cell: ({ at }) => formatDateTime(at) },
                { title: t("previews.budget.held"), cell: ({ heldTurns }) => formatCount(heldTurns), numeric: true },
                { title: t("previews.budget.cost"), cell: heldCost, numeric: true },
              ]}
            />
          )}
          <p className="text-muted text-xs">
            {since > 0
              ? t("previews.budget.turnsSince", { turns: formatCount(turns), since: formatTimeOrDate(since) })
              : t("previews.budget.turns", { turns: formatCount(turns) })}
          </p>
        </>
      )}
    </PreviewBox>
  );
}
