import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/StatusBadge";
import { formatShare } from "~/lib/format";
import { budgetsQuery } from "./queries";

/** For the status line, once the budget for all runs is nearly used. */
export function BudgetHint(): ReactNode {
  const [{ t }, budgets = []] = [useTranslation(), useQuery(budgetsQuery()).data];
  const [fullest] = budgets
    .filter(({ scope, status }) => scope === "global" && status !== "ok")
    .sort((a, b) => b.share - a.share);
  return (
    fullest && (
      <Link to="/budgets" className="flex min-h-6 shrink-0 items-center gap-2 tabular-nums hover:text-text">
        <StatusDot tone={fullest.status === "warning" ? "warning" : "error"} />
        {t("budgets.hint", { share: formatShare(fullest.share) })}
      </Link>
    )
  );
}
