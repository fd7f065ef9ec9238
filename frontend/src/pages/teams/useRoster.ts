import { useQuery } from "@tanstack/react-query";
import { agentsQuery } from "~/features/agents/queries";
import { backendsQuery } from "~/features/backends/queries";
import type { Roster } from "~/features/crews/MemberFields";
import { useAsOf } from "~/lib/asOf";

/** The agents and the backends that work can be given to. */
export function useRoster(): Roster {
  return { agents: useQuery(agentsQuery(useAsOf())).data ?? [], backends: useQuery(backendsQuery).data ?? [] };
}
