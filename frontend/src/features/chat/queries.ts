import { infiniteQueryOptions, type UseMutationResult, useInfiniteQuery, useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Turn = Schemas["Turn"];

/** The session key in the URL of a new conversation, before its first message. */
export const NEW_SESSION = "new";
/** The server resolves this key to the latest session. Links from 1.20 use it too. */
export const LATEST_SESSION = "main";

/** These need no refetch. Deltas are rendered straight from the stream, and the others change nothing in a turn. */
const UNSHOWN_EVENTS = ["message.delta", "message.reasoned", "model_call.started", "model_call.failed", "call.allowed"];

/** An inherited turn is undone under the key of the chat that it came from. */
const UNDO_EVENTS = ["changes.undone", "changes.redone"];

type Cursor = { before?: number; after?: number };

/** Pages of turns, starting at the latest or at `from`. At most ten pages are cached, however far the user scrolls. */
export function turnsQuery(key: string, at?: AsOf, from?: number) {
  return infiniteQueryOptions({
    queryKey: ["turns", key, at, from],
    queryFn: ({ pageParam }) =>
      call(
        api.GET("/api/sessions/{key}/turns", {
          params: { path: { key }, query: { ...pageParam, limit: 8, at: at?.toString() } },
        }),
      ),
    initialPageParam: (from ? { after: from - 1 } : {}) as Cursor,
    getNextPageParam: ({ nextBefore }): Cursor | undefined => (nextBefore ? { before: nextBefore } : undefined),
    getPreviousPageParam: ({ nextAfter }): Cursor | undefined => (nextAfter ? { after: nextAfter } : undefined),
    maxPages: 10,
    select: (data) => data.pages.toReversed().flatMap((page) => page.turns),
    enabled: key !== NEW_SESSION,
    // Drop the cache quickly, so that a reopened session starts at its latest turn.
    gcTime: 1000,
    meta: {
      follows: ({ sessionKey, type }) =>
        (sessionKey === key && !UNSHOWN_EVENTS.includes(type)) || UNDO_EVENTS.includes(type),
    },
    ...asOfOptions(at),
  });
}

export function isTurnOpen({ run, inherited }: Turn): boolean {
  return run.endedAt == null && !inherited;
}

/** Writing a title is a turn too, but not one that the user waits for. */
export function isTurnAtWork(turn: Turn): boolean {
  return isTurnOpen(turn) && !turn.run.writesTitle;
}

/** Whether the session has a turn under way that takes steering messages. */
export function useCanSteer(session: string): boolean {
  const run = useInfiniteQuery(turnsQuery(session)).data?.find(isTurnAtWork)?.run;
  return !!run?.gated && !run.stopRequested && !run.summaryThrough;
}

export function useStopRun(): UseMutationResult<unknown, Error, string> {
  return useMutation({
    mutationFn: (id) => call(api.POST("/api/runs/{id}/stop", { params: { path: { id } } })),
    onError: (error) => reportFailure(i18next.t("errors.stop"), error),
  });
}
