import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { costOf } from "./figures";
import { analyticsQuery } from "./queries";

const RUN_END_EVENTS = ["run.completed", "run.failed", "run.cancelled", "run.interrupted"];

/** Today's cost, in the status line. */
export function SpentToday(): ReactNode {
  const { t } = useTranslation();
  const today = useQuery(analyticsQuery(1, RUN_END_EVENTS)).data?.period;
  return (
    today && (
      <Link to="/analytics" className="flex min-h-6 shrink-0 items-center tabular-nums hover:text-text">
        {today.costUsd === null ? t("analytics.todayUnknown") : t("analytics.today", { cost: costOf(today) })}
      </Link>
    )
  );
}
