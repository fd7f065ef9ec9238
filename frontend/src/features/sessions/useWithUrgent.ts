import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { AsOf } from "~/lib/asOf";
import { type Session, urgentSessionsQuery } from "./queries";

/** Adds the chats that need the user, however far beyond the loaded pages they are. */
export function useWithUrgent(loaded: Session[] | undefined, enabled: boolean, at?: AsOf): Session[] {
  const urgent = useQuery({ ...urgentSessionsQuery(at), enabled }).data;
  return useMemo(() => [...(loaded ?? []), ...((enabled && urgent) || [])], [loaded, urgent, enabled]);
}
