import i18next from "i18next";
import { refineStatus, type StatusLabel } from "~/components/domain/statusLabel";
import { describeStep } from "~/lib/tools/toolLabel";
import type { Progress, Task } from "./queries";

const TONES = {
  queued: "idle",
  working: "active",
  needs_you: "attention",
  failed: "error",
  stopped: "idle",
  finished: "complete",
} as const;

export function needsUser({ column }: Task, progress: Progress | undefined): boolean {
  return column === "review" || progress?.state === "needs_you" || (progress?.state === "failed" && column !== "done");
}

export function stateLabel({ column }: Task, { state }: Progress): StatusLabel {
  if (state === "finished" && column === "review") return { tone: "attention", text: i18next.t("tasks.toReview") };
  return { tone: TONES[state], text: i18next.t(`tasks.states.${state}`) };
}

/** The current step, what the card waits for, or why it failed. */
export function stateDetail(progress: Progress | undefined): string {
  if (progress?.state === "working") return describeStep(progress.step);
  if (!progress || progress.waitingFor === "queue") return "";
  return refineStatus(progress, { tone: "idle", text: progress.error ?? "" }).text;
}
