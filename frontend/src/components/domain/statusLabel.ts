// The text and tone in which a status is shown.

import i18next from "i18next";
import type { Tone } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";

const TONES: Record<Schemas["StepStatus"], Tone> = {
  pending: "idle",
  blocked: "idle",
  queued: "idle",
  running: "active",
  waiting_for_approval: "attention",
  completed: "complete",
  failed: "error",
  cancelled: "idle",
  skipped: "warning",
};

const WAIT_TONES: Record<Schemas["WaitReason"], Tone> = {
  approval: "attention",
  question: "attention",
  gateway: "warning",
  review: "attention",
  budget: "attention",
  queue: "idle",
  resumption: "warning",
};

export interface StatusLabel {
  tone: Tone;
  text: string;
}

/** Details that refine the status of a step, dispatch, session, member, job or job run. */
interface StatusDetails {
  waitingFor?: Schemas["WaitReason"] | null;
  heldBy?: Schemas["BudgetHold"] | null;
  incomplete?: boolean;
}

/** Replaces "running" with what is being waited for, and "completed" with "incomplete" if work was left undone. */
export function refineStatus({ waitingFor, heldBy, incomplete }: StatusDetails, plain: StatusLabel): StatusLabel {
  const wait = waitingFor ?? (heldBy && "budget");
  if (wait) return { tone: WAIT_TONES[wait], text: i18next.t(`steps.waits.${wait}`) };
  return incomplete && plain.tone === "complete" ? { tone: "warning", text: i18next.t("steps.incomplete") } : plain;
}

export interface StepState extends StatusDetails {
  status: Schemas["StepStatus"];
}

/** The status label of a step or of a whole dispatch. */
export function stepStatusLabel(of: StepState): StatusLabel {
  return refineStatus(of, { tone: TONES[of.status], text: i18next.t(`steps.states.${of.status}`) });
}
