import i18next from "i18next";
import type { ReactNode } from "react";
import type { Schemas } from "~/lib/api";
import { StatusBadge, type Tone } from "./StatusBadge";

const TONES: Record<Schemas["StepStatus"], Tone> = {
  pending: "idle",
  blocked: "idle",
  queued: "idle",
  running: "active",
  waiting_for_approval: "active",
  completed: "complete",
  failed: "error",
  cancelled: "idle",
  skipped: "warning",
};

const WAIT_TONES: Record<Schemas["Wait"], Tone> = {
  approval: "active",
  review: "active",
  budget: "warning",
  queue: "idle",
  resumption: "warning",
};

export interface Shown {
  tone: Tone;
  text: string;
}

/** What qualifies the status of a step, a dispatch, a session, a member, a job or its run. */
interface Qualifiers {
  waitingFor?: Schemas["Wait"] | null;
  heldBy?: Schemas["Hold"] | null;
  incomplete?: boolean;
}

/** Shown in place of "running" while it only waits, and of "completed" if something was left undone. */
export function qualified({ waitingFor, heldBy, incomplete }: Qualifiers, plain: Shown): Shown {
  const wait = waitingFor ?? (heldBy && "budget");
  if (wait) return { tone: WAIT_TONES[wait], text: i18next.t(`steps.waits.${wait}`) };
  return incomplete && plain.tone === "complete" ? { tone: "warning", text: i18next.t("steps.incomplete") } : plain;
}

interface Standing extends Qualifiers {
  status: Schemas["StepStatus"];
}

/** Of a step, or of a whole dispatch. */
export function standingOf(of: Standing): Shown {
  return qualified(of, { tone: TONES[of.status], text: i18next.t(`steps.states.${of.status}`) });
}

export function StepBadge({ of }: { of: Standing }): ReactNode {
  const { tone, text } = standingOf(of);
  return <StatusBadge tone={tone}>{text}</StatusBadge>;
}
