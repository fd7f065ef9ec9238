import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { PROGRESS_EVENTS, refetchOn, refetchOnClock } from "~/lib/api/queries";

export type InboxItem = Schemas["InboxItem"];

export const inboxQuery = queryOptions({
  queryKey: ["inbox"],
  queryFn: () => call(api.GET("/api/inbox")),
  meta: {
    ...refetchOn(
      ...["inbox.", "approval.", "question.", "budget.", "price.", "job.", "task.", "dispatch.", "session."],
      ...["run.requested", "run.held", "run.released", "run.completed", "run.failed", "run.cancelled"],
      ...["run.interrupted", "crew.edited", "crew.deleted"],
      ...["suite.", "suite_run.completed", "proposal.", "backup."],
    ),
    pauseMs: 250,
  },
  // A budget's period ends without an event.
  ...refetchOnClock(900_000),
});

export const runningQuery = queryOptions({
  queryKey: ["inbox", "running"],
  queryFn: () => call(api.GET("/api/inbox/running")),
  meta: { ...refetchOn(...PROGRESS_EVENTS, "session.renamed", "task.edited"), showsSpend: true, pauseMs: 500 },
});

export function needsUser({ kind }: InboxItem): boolean {
  return kind !== "result";
}

/** Undefined until the inbox has loaded. */
export function useNeedsYou(): InboxItem[] | undefined {
  return useQuery(inboxQuery).data?.items.filter(needsUser);
}
