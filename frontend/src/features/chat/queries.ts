import { infiniteQueryOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import { reportFailure } from "~/components/Toasts";
import { api, call, type Schemas } from "~/lib/api";
import { type At, whenPast } from "~/lib/moment";

export type Turn = Schemas["Turn"];

/** The key in the address of a conversation that has not begun. */
export const NEW = "new";

export function turnsQuery(key: string, at?: At) {
  return infiniteQueryOptions({
    queryKey: ["turns", key, at],
    queryFn: ({ pageParam }) =>
      call(
        api.GET("/api/sessions/{key}/turns", {
          params: { path: { key }, query: { before: pageParam, limit: 30, at: at?.toString() } },
        }),
      ),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.nextBefore,
    select: (data) => data.pages.toReversed().flatMap((page) => page.turns),
    enabled: key !== NEW,
    // A message's later deltas are shown straight from the stream.
    meta: {
      follows: (event) => event.sessionKey === key && (event.type !== "message.delta" || event.payload.part === 0),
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
