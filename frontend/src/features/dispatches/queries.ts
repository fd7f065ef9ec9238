import { infiniteQueryOptions, queryOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { queryClient, refetchOn, WAIT_EVENTS } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";
import { language } from "~/lib/i18n";

export type Dispatch = Schemas["Dispatch"];
export type Step = Schemas["Step"];

/** A dispatch's steps, including a mission's planning step and its closing summary. */
export function allSteps({ planning, steps, closing }: Dispatch): Step[] {
  return [planning, ...steps, closing].filter((step) => step != null);
}

export function dispatchQuery(id: string, at?: AsOf) {
  const queryKey = ["dispatch", id, at];
  const follows = ({ type, stream }: Schemas["LogEvent"]): boolean => {
    const known = queryClient.getQueryData<Dispatch>(queryKey);
    const isItsOutput = known && allSteps(known).some(({ runId }) => stream === `output/${runId}`);
    const isItsCost =
      type === "model_call.finished" && known && allSteps(known).some(({ runId }) => stream === `record/${runId}`);
    return (
      stream === `dispatch/${id}` ||
      !!isItsOutput ||
      !!isItsCost ||
      (known?.endedAt == null && /^(run|approval|question|crew)\./.test(type))
    );
  };
  const params = { path: { id }, query: { at: at?.toString() } };
  return queryOptions({
    queryKey,
    queryFn: async () => (await call(api.GET("/api/dispatches/{id}", { params }))).dispatch,
    meta: { follows },
    ...asOfOptions(at),
  });
}

/** Newest first. A card's dispatches are left out, because the board shows them. */
export function missionsAndCrewRunsQuery(at?: AsOf) {
  return infiniteQueryOptions({
    queryKey: ["dispatches", at],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/dispatches", { params: { query: { before, limit: 100, at: at?.toString() } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextBefore }) => nextBefore ?? undefined,
    select: ({ pages }) => pages.flatMap((page) => page.dispatches).filter(({ phase, crewId }) => phase || crewId),
    meta: { ...refetchOn("dispatch.", "step.", ...WAIT_EVENTS), showsSpend: true },
    ...asOfOptions(at),
  });
}

/** A dispatch's own events, oldest first. */
export function dispatchEventsQuery(id: string, at: AsOf) {
  const filter = { stream: `dispatch/${id}`, types: "*", lang: language.get(), limit: 1000, at: at?.toString() };
  return queryOptions({
    queryKey: ["moves", filter],
    queryFn: async () => {
      const events: Schemas["AuditEntry"][] = [];
      for (let after: number | null | undefined = 0; after != null; ) {
        const query: typeof filter & { after: number } = { ...filter, after };
        const page = await call(api.GET("/api/audit/entries", { params: { query } }));
        events.push(...page.entries);
        after = page.next;
      }
      return events;
    },
    meta: { follows: ({ stream }) => stream === filter.stream },
    gcTime: 0,
  });
}

/** Retries a dispatch, or only one step if the mutation is given its id. */
export function useRetry(id: string): UseMutationResult<unknown, Error, string | undefined> {
  const { t } = useTranslation();
  return useMutation({
    mutationFn: (stepId) =>
      call(api.POST("/api/dispatches/{id}/retry", { params: { path: { id } }, body: { stepId } })),
    onError: (error) => reportFailure(t("dispatches.notRetried"), error),
  });
}

export function useSkip(id: string): UseMutationResult<unknown, Error, string> {
  const { t } = useTranslation();
  return useMutation({
    mutationFn: (stepId) => call(api.POST("/api/dispatches/{id}/skip", { params: { path: { id } }, body: { stepId } })),
    onError: (error) => reportFailure(t("dispatches.notSkipped"), error),
  });
}

export function stopDispatch(id: string): Promise<unknown> {
  return call(api.POST("/api/dispatches/{id}/stop", { params: { path: { id } } }));
}
