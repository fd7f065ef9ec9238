import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";
import { formatCount } from "~/lib/format";
import { refineStatus, type StatusLabel } from "./statusLabel";

function labelOf({ status, heldBy, regressions, tally, done }: Schemas["SuiteRun"]): StatusLabel {
  const { t } = i18next;
  if (status === "running") return refineStatus({ heldBy }, { tone: "active", text: t("suiteRuns.states.running") });
  if (status === "cancelled") return { tone: "idle", text: t("suiteRuns.states.stopped") };
  if (regressions.length > 0) return { tone: "error", text: t("suiteRuns.states.regressed") };
  if (tally.failed > 0) return { tone: "warning", text: t("suiteRuns.states.failed") };
  if (tally.errors > 0) return { tone: "warning", text: t("suiteRuns.states.errors") };
  if (done === 0) return { tone: "idle", text: t("suiteRuns.states.empty") };
  return { tone: "complete", text: t("suiteRuns.states.passed") };
}

/** A suite run's status, with how far it has got or how many of its replays passed. */
export function SuiteRunOutcome({ run }: { run: Schemas["SuiteRun"] }): ReactNode {
  const { t } = useTranslation();
  const { tone, text } = labelOf(run);
  const { passed, failed, errors } = run.tally;
  const figures = [
    run.status !== "completed" && t("suiteRuns.done", { done: formatCount(run.done), total: formatCount(run.total) }),
    passed + failed > 0 &&
      t("suiteRuns.passedOf", { passed: formatCount(passed), total: formatCount(passed + failed) }),
    errors > 0 && t("suiteRuns.errorCount", { count: errors }),
  ];
  return (
    <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
      <StatusBadge tone={tone}>{text}</StatusBadge>
      <span className="text-muted text-xs tabular-nums">{figures.filter(Boolean).join(" · ")}</span>
    </span>
  );
}
