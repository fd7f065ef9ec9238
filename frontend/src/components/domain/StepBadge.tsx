import type { ReactNode } from "react";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { type StepState, stepStatusLabel } from "./statusLabel";

export function StepBadge({ of }: { of: StepState }): ReactNode {
  const { tone, text } = stepStatusLabel(of);
  return <StatusBadge tone={tone}>{text}</StatusBadge>;
}
