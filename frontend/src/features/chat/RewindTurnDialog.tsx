import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { RewindDialog } from "~/components/domain/changes/RewindDialog";
import { appendToComposer } from "./drafts";
import type { Turn } from "./queries";

interface Props {
  session: string;
  turn: Turn;
  onClose: () => void;
}

/** Rewinds to just before a turn, whose message waits in the new chat's composer. */
export function RewindTurnDialog({ session, turn, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <RewindDialog
      sessionKey={session}
      at={turn.run.position - 1}
      title={t("rewind.beforeTurn")}
      onRewound={(newSession) => appendToComposer(newSession, turn.text)}
      onClose={onClose}
    />
  );
}
