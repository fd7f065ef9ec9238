import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { agentsQuery } from "~/features/agents/queries";
import { backendsQuery } from "~/features/backends/queries";
import type { Run } from "~/features/replays/queries";
import { ReplayDialog } from "~/features/replays/ReplayDialog";

/** The dialog that starts a replay, with the backends and agents to choose from. */
export function TurnReplayDialog(props: { run: Run; onClose: () => void }): ReactNode {
  const backends = useQuery(backendsQuery).data ?? [];
  const agents = useQuery(agentsQuery()).data ?? [];
  return <ReplayDialog {...props} backends={backends} agents={agents} />;
}
