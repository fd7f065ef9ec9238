import { infiniteQueryOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import { reportFailure } from "~/components/Toasts";
import { api, call, type Schemas } from "~/lib/api";
import { type At, whenPast } from "~/lib/moment";

export type Turn = Schemas["Turn"];

/** The key in the address of a conversation that has not begun. */
export const NEW = "new";

type Cursor = { before?: number; after?: number };

/** The latest turns, or those `from` one on. However far it is scrolled, only a few pages are held. */
export function turnsQuery(key: string, at?: At, from?: number) {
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
    enabled: key !== NEW,
    // Opened again, a session starts at its end.
    gcTime: 1000,
    // The pieces of a message are shown straight from the stream.
    meta: {
      follows: ({ sessionKey, type }) => sessionKey === key && type !== "message.delta" && type !== "message.reasoned",
    },
    ...whenPast(at),
  });
}

export function isOpen({ run, inherited }: Turn): boolean {
  return run.endedAt == null && !inherited;
}

export function useStopRun(): UseMutationResult<unknown, Error, string> {
  return useMutation({
    mutationFn: (id) => call(api.POST("/api/runs/{id}/stop", { params: { path: { id } } })),
    onError: (error) => reportFailure(i18next.t("errors.stop"), error),
  });
}
