import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/ui/StatusBadge";
import { formatPercent } from "~/lib/format";
import { budgetsQuery } from "./queries";

/** A warning in the status line when a global budget is nearly or fully used. */
export function BudgetHint(): ReactNode {
  const { t } = useTranslation();
  const budgets = useQuery(budgetsQuery()).data ?? [];
  const [fullest] = budgets
    .filter(({ scope, status }) => scope === "global" && status !== "ok")
    .sort((a, b) => b.share - a.share);
  return (
    fullest && (
      <Link to="/budgets" className="flex min-h-6 shrink-0 items-center gap-2 tabular-nums hover:text-text">
        <StatusDot tone={fullest.status === "warning" ? "warning" : "error"} />
        {t("budgets.hint", { share: formatPercent(fullest.share) })}
      </Link>
    )
  );
}
