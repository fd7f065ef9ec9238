import { useQuery } from "@tanstack/react-query";
import { agentsQuery } from "~/features/agents/queries";
import { backendsQuery } from "~/features/connection/queries";
import type { Roster } from "~/features/crews/CrewDialog";
import { useAt } from "~/lib/moment";

/** The agents and the backends that work can be given to. */
export function useRoster(): Roster {
  return { agents: useQuery(agentsQuery(useAt())).data ?? [], backends: useQuery(backendsQuery).data ?? [] };
}
