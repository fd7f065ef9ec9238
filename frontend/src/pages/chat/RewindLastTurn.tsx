import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Turn, turnsQuery } from "~/features/chat/queries";
import { RewindTurnDialog } from "~/features/chat/RewindTurnDialog";

export function RewindLastTurn({ session, onClose }: { session: string; onClose: () => void }): ReactNode {
  const turns = useInfiniteQuery(turnsQuery(session)).data;
  // The dialog stays with the turn that it opened for, even if another arrives.
  const [turn, setTurn] = useState<Turn>();
  const last = turns?.findLast(({ run }) => !run.writesTitle && !run.summaryThrough);
  if (last && !turn) setTurn(last);
  return turn && <RewindTurnDialog session={session} turn={turn} onClose={onClose} />;
}
