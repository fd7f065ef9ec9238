import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { refineStatus } from "~/components/domain/statusLabel";
import { StatusBadge, type Tone } from "~/components/ui/StatusBadge";
import type { Run } from "./queries";

const TONES: Record<Run["status"], Tone> = {
  queued: "idle",
  running: "active",
  waiting_for_approval: "attention",
  completed: "complete",
  failed: "error",
  cancelled: "idle",
  interrupted: "warning",
  diverged: "warning",
};

export function RunBadge({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation();
  const { tone, text } = refineStatus(run, { tone: TONES[run.status], text: t(`replays.states.${run.status}`) });
  return <StatusBadge tone={tone}>{text}</StatusBadge>;
}
