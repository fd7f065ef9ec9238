import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Turn, turnsQuery } from "~/features/chat/queries";
import { answerText } from "~/features/chat/turnSteps";
import type { ReplayAction } from "~/features/replays/chatActions";
import { SaveAsTestDialog } from "~/features/replays/SaveAsTestDialog";
import { TurnReplayDialog } from "~/pages/replays/TurnReplayDialog";

interface Props {
  session: string;
  action: ReplayAction["id"];
  onClose: () => void;
}

export function ReplayLastTurn({ session, action, onClose }: Props): ReactNode {
  const turns = useInfiniteQuery(turnsQuery(session)).data;
  // The dialog stays with the turn that it opened for, even if another arrives.
  const [turn, setTurn] = useState<Turn>();
  const last = turns?.findLast(({ run }) => run.endedAt != null && !run.summaryThrough);
  if (last && !turn) setTurn(last);
  if (!turn) return null;
  if (action === "replay") return <TurnReplayDialog run={turn.run} onClose={onClose} />;
  return <SaveAsTestDialog turn={turn} reply={answerText(turn)} onClose={onClose} />;
}
