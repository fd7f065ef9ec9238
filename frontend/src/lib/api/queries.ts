// The cache of server state. By default a query neither polls nor expires. It declares which events affect it, and is
// refetched when one arrives.

import { MutationCache, QueryCache, QueryClient, type QueryKey } from "@tanstack/react-query";
import i18next from "i18next";
import { ApiError, hasStatus, type Schemas } from "./client";

declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: {
      follows?: (event: Schemas["LogEvent"]) => boolean;
      /** It shows tokens or costs, which grow with each model call. */
      showsSpend?: boolean;
      /** The least time between two refetches, for a query that is costly and follows frequent events. */
      pauseMs?: number;
    };
  }
}

export const LOGIN_KEY = ["login"];

function checkLogin(error: Error): void {
  if (hasStatus(error, 401)) void refresh(LOGIN_KEY);
}

/** Retries temporary failures, because no later event may come to refetch the query. */
function retry(failures: number, error: Error): boolean {
  return failures < 3 && error instanceof ApiError && (error.status === 0 || error.status >= 500);
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: checkLogin }),
  mutationCache: new MutationCache({ onError: checkLogin }),
  defaultOptions: {
    // The server is usually this machine, which a browser that is "offline" can still reach.
    queries: { staleTime: Number.POSITIVE_INFINITY, retry, retryDelay: 1000, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

const PAUSE_MS = 60;
const refreshing = new Map<string, { again: boolean; done: Promise<void> }>();

/**
 * Refetches a query. Calls made during the fetch share one further fetch, so a burst of events neither floods the
 * server nor keeps cancelling the request.
 */
export function refresh(queryKey: QueryKey): Promise<void> {
  const id = JSON.stringify(queryKey);
  const running = refreshing.get(id);
  if (running) {
    running.again = true;
    return running.done;
  }
  const state = { again: true, done: Promise.resolve() };

  const fetchUntilCurrent = async (): Promise<void> => {
    while (state.again) {
      // A fetch that is under way may have been answered before the event.
      state.again = queryClient.isFetching({ queryKey, exact: true }) > 0;
      await queryClient.invalidateQueries({ queryKey, exact: true }, { cancelRefetch: false });
      const pauseMs = queryClient.getQueryCache().find({ queryKey, exact: true })?.meta?.pauseMs ?? PAUSE_MS;
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
    refreshing.delete(id);
  };

  refreshing.set(id, state);
  state.done = fetchUntilCurrent();
  return state.done;
}

const SPEND_PAUSE_MS = 2000;
let isSpendRefreshDue = false;

/** Many turns can finish model calls at once, so those within a pause share one refresh. */
function refreshSpendSoon(): void {
  if (isSpendRefreshDue) return;
  isSpendRefreshDue = true;
  setTimeout(() => {
    isSpendRefreshDue = false;
    for (const query of queryClient.getQueryCache().getAll()) if (query.meta?.showsSpend) void refresh(query.queryKey);
  }, SPEND_PAUSE_MS);
}

/** The events that change what someone may see, or a name, and so can affect any query. */
const AFFECTS_EVERYTHING =
  /^(log\.redacted|sharing\.(granted|withdrawn|looked)|user\.(renamed|role_changed|joined_project|left_project))$/;

/** Refreshes the queries that an event affects, or all queries if no event is given. */
export function refreshFor(event?: Schemas["LogEvent"]): void {
  if (event?.type === "model_call.finished") refreshSpendSoon();
  for (const query of queryClient.getQueryCache().getAll()) {
    if (!event || AFFECTS_EVERYTHING.test(event.type) || query.meta?.follows?.(event)) void refresh(query.queryKey);
  }
}

// Error messages from the server are in the request's language, so cached results must be fetched again.
i18next.on("languageChanged", () => refreshFor());

/** Refreshes the queries on screen. Call it when the server's reply shows that they are out of date. */
export async function refreshActiveQueries(): Promise<void> {
  const active = queryClient.getQueryCache().findAll({ type: "active" });
  await Promise.all(active.map(({ queryKey }) => refresh(queryKey)));
}

// During a longer outage the old data stays on screen, and its queries are retried until they succeed.
setInterval(() => {
  for (const { queryKey, state } of queryClient.getQueryCache().findAll({ type: "active" })) {
    if (state.data !== undefined && state.error && retry(0, state.error)) void refresh(queryKey);
  }
}, 5000);

/**
 * Query options that refetch just after each multiple of `spanMs` on the clock. A day or an hour ends without an event.
 */
export function refetchOnClock(spanMs: number): { refetchInterval: () => number; refetchOnWindowFocus: "always" } {
  return { refetchInterval: () => spanMs - (Date.now() % spanMs) + 500, refetchOnWindowFocus: "always" };
}

/** A query's `meta` that refetches it on any event whose type starts with one of these prefixes. */
export function refetchOn(...prefixes: string[]): { follows: (event: Schemas["LogEvent"]) => boolean } {
  return { follows: (event) => prefixes.some((prefix) => event.type.startsWith(prefix)) };
}

/** The prefixes of the events that begin or end a run's wait. */
export const WAIT_EVENTS = [
  "approval.",
  "question.",
  "run.started",
  "run.held",
  "run.released",
  "run.parked",
  "run.resumed",
];

/** The prefixes of the events that change a turn's state or its current step. Its words as they stream are not among them. */
export const PROGRESS_EVENTS = ["run.", "tool.", "approval.", "question.", "message.completed"];
