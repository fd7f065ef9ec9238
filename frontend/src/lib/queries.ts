// The cache of server state. Nothing in it polls or goes stale with time: each query says which
// events concern it, and is fetched again when one comes.

import { MutationCache, QueryCache, QueryClient, type QueryKey } from "@tanstack/react-query";
import i18next from "i18next";
import { ApiError, hasStatus, type Schemas } from "./api";

declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: { follows?: (event: Schemas["LogEvent"]) => boolean };
  }
}

export const LOGIN_KEY = ["login"];

function checkLogin(error: Error): void {
  if (hasStatus(error, 401)) void refresh(LOGIN_KEY);
}

/** No other event may come to fetch it again, so a passing failure must not be the last word. */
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
 * Fetches a query from now on. Calls that come meanwhile share one more fetch, so a burst of events
 * neither floods the server nor keeps cancelling the fetch that would show them.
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
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    refreshing.delete(id);
  };
  refreshing.set(id, state);
  state.done = fetchUntilCurrent();
  return state.done;
}

/** Refreshes what an event concerns, or without one, everything. */
export function refreshFor(event?: Schemas["LogEvent"]): void {
  for (const query of queryClient.getQueryCache().getAll()) {
    if (!event || event.type === "log.redacted" || query.meta?.follows?.(event)) void refresh(query.queryKey);
  }
}

// What the server says of a failure is in the language that it was asked in.
i18next.on("languageChanged", () => refreshFor());

/** After a refusal that shows the screen to be behind. */
export async function refreshShown(): Promise<void> {
  await Promise.all(
    queryClient
      .getQueryCache()
      .findAll({ type: "active" })
      .map(({ queryKey }) => refresh(queryKey)),
  );
}

// What is on screen stays through a longer failure, and is tried again until it is current.
setInterval(() => {
  for (const { queryKey, state } of queryClient.getQueryCache().findAll({ type: "active" })) {
    if (state.data !== undefined && state.error && retry(0, state.error)) void refresh(queryKey);
  }
}, 5000);

/** For a query whose days or hours end without an event: it is fetched again just after each such span of the clock. */
export function onTheClock(spanMs: number): { refetchInterval: () => number; refetchOnWindowFocus: "always" } {
  return { refetchInterval: () => spanMs - (Date.now() % spanMs) + 500, refetchOnWindowFocus: "always" };
}

/** For a query's `meta`: it follows the events whose type begins with one of these. */
export function following(...prefixes: string[]): { follows: (event: Schemas["LogEvent"]) => boolean } {
  return { follows: (event) => prefixes.some((prefix) => event.type.startsWith(prefix)) };
}
