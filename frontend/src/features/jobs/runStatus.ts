import i18next from "i18next";
import { refineStatus, type StatusLabel } from "~/components/domain/statusLabel";
import type { JobRun } from "./queries";

const TONES = {
  queued: "idle",
  running: "active",
  waiting_for_approval: "attention",
  success: "complete",
  failure: "error",
  timeout: "error",
  cancelled: "idle",
  skipped: "warning",
} as const;

type Run = Pick<JobRun, "status" | "failedTools"> & Parameters<typeof refineStatus>[0];

/** A run is plain green only if all that it tried was done. */
export function runStatusLabel(run: Run): StatusLabel {
  const label = refineStatus(run, { tone: TONES[run.status], text: i18next.t(`jobs.statuses.${run.status}`) });
  if (label.tone !== "complete" || run.failedTools.length === 0) return label;
  return { tone: "warning", text: i18next.t("jobs.failedSteps", { count: run.failedTools.length }) };
}
