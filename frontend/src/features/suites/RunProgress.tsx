import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { HeldNotice } from "~/components/domain/HeldNotice";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { SuiteRunOutcome } from "~/components/domain/SuiteRunOutcome";
import { formatDateTime, formatDuration } from "~/lib/format";
import type { SuiteRun } from "./queries";
import { runCost } from "./runCost";

const LINK = "text-link text-xs underline";

/** Why a run began, how far it has got, and what it has used. */
export function RunProgress({ run }: { run: SuiteRun }): ReactNode {
  const { t } = useTranslation();
  const { cause, startedAt, endedAt, done, total, heldBy } = run;
  const facts = [
    t(`suiteRuns.causes.${cause.kind}`),
    formatDateTime(startedAt),
    endedAt !== null && formatDuration(endedAt - startedAt),
    runCost(run),
  ];

  return (
    <>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
        <div className="mr-auto">
          <SuiteRunOutcome run={run} />
        </div>
        <p className="text-muted text-xs">{facts.filter(Boolean).join(" · ")}</p>
        {cause.kind === "bisection" && (
          <Link to="/suite-runs/$id" params={{ id: cause.of }} className={LINK}>
            {t("suiteRuns.openRegressed")}
          </Link>
        )}
        {cause.kind === "proposal" && (
          <AdminsOnly>
            <Link to="/learning" className={LINK}>
              {t("screens.learning")}
            </Link>
          </AdminsOnly>
        )}
      </div>
      {run.status === "running" && (
        <div
          role="progressbar"
          aria-label={t("suiteRuns.progress")}
          aria-valuenow={done}
          aria-valuemax={total}
          className="h-1.5 overflow-hidden rounded-full bg-active"
        >
          <div className="h-full bg-accent" style={{ width: `${(done / (total || 1)) * 100}%` }} />
        </div>
      )}
      {heldBy && <HeldNotice hold={heldBy} />}
    </>
  );
}
