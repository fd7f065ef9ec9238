import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Notice } from "~/components/ui/Notice";
import { StatusBadge } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";

/** How far the search for the change that broke a suite has got, and how it ended. */
export function BisectionSteps({ bisection }: { bisection: Schemas["Bisection"] }): ReactNode {
  const { t } = useTranslation();
  const { steps, changes, ending } = bisection;
  const state = ending?.kind ?? "searching";

  const result = ({ isBroken }: Schemas["BisectionStep"]): ReactNode => {
    if (isBroken === true) return <StatusBadge tone="error">{t("suiteRuns.verdicts.failed")}</StatusBadge>;
    if (isBroken === false) return <StatusBadge tone="complete">{t("suiteRuns.verdicts.passed")}</StatusBadge>;
    if (ending) return <StatusBadge tone="idle">{t("suiteRuns.noResult")}</StatusBadge>;
    return <StatusBadge tone="active">{t("suiteRuns.states.running")}</StatusBadge>;
  };

  const tried = (applied: number): string => {
    if (applied === 0) return t("suiteRuns.steps.none");
    if (applied === changes.length) return t("suiteRuns.steps.all");
    return t("suiteRuns.steps.some", { applied, total: changes.length });
  };

  return (
    <>
      <Notice tone="info" title={t(`suiteRuns.search.${state}.title`)} detail={t(`suiteRuns.search.${state}.detail`)} />
      <ol aria-label={t("suiteRuns.steps.title")} className="grid grid-cols-1 gap-1 empty:hidden">
        {steps.map((step) => (
          <li key={step.run} className="flex items-center gap-3 px-2">
            <Link to="/suite-runs/$id" params={{ id: step.run }} className="text-link underline">
              {tried(step.applied)}
            </Link>
            {result(step)}
          </li>
        ))}
      </ol>
    </>
  );
}
