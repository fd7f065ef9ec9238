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
};

interface Standing {
  status: Schemas["StepStatus"];
  heldBy?: Schemas["Hold"] | null;
}

/** Of a step, or of a whole dispatch. */
export function standingOf({ status, heldBy }: Standing): { tone: Tone; text: string } {
  return heldBy
    ? { tone: "warning", text: i18next.t("steps.held") }
    : { tone: TONES[status], text: i18next.t(`steps.states.${status}`) };
}

export function StepBadge({ of }: { of: Standing }): ReactNode {
  const { tone, text } = standingOf(of);
  return <StatusBadge tone={tone}>{text}</StatusBadge>;
}
