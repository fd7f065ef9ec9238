// Keeps the cached board current by fetching only the tasks that have changed.

import { api, call, hasStatus } from "~/lib/api/client";
import { queryClient } from "~/lib/api/queries";
import type { AsOf } from "~/lib/asOf";
import { isConnected } from "~/lib/live";
import type { Task } from "./queries";

const MAX_INCREMENTAL_EVENTS = 10;
/** The cached board includes every event up to this log position. */
let cachedPosition: number | undefined;

// The server may restart with a different log, such as a restored backup.
isConnected.subscribe(() => {
  if (!isConnected.get()) cachedPosition = undefined;
});

async function fetchTask(id: string): Promise<Task[]> {
  try {
    return [(await call(api.GET("/api/tasks/{id}", { params: { path: { id } } }))).task];
  } catch (error) {
    if (hasStatus(error, 404)) return [];
    throw error;
  }
}

export async function fetchAll(at: AsOf): Promise<Task[]> {
  return (await call(api.GET("/api/tasks", { params: { query: { at: at?.toString() } } }))).tasks;
}

/** A large board is megabytes, so after a few changes only those cards are fetched. */
export async function fetchBoard(): Promise<Task[]> {
  const cached = queryClient.getQueryData<Task[]>(["tasks", undefined]);
  if (cached && cachedPosition !== undefined) {
    const query = { types: "task.*,log.redacted", after: cachedPosition, limit: MAX_INCREMENTAL_EVENTS };
    const { entries, next } = await call(api.GET("/api/audit/entries", { params: { query } }));
    if (!next && entries.every(({ type }) => type !== "log.redacted")) {
      const ids = new Set(entries.map(({ stream }) => stream.slice("task/".length)));
      const fresh = await Promise.all([...ids].map(fetchTask));
      cachedPosition = entries.at(-1)?.position ?? cachedPosition;
      return ids.size === 0 ? cached : [...fresh.flat(), ...cached.filter((task) => !ids.has(task.id))];
    }
  }
  const { head } = await call(api.GET("/api/log", { params: { query: { limit: 1 } } }));
  const all = await fetchAll(undefined);
  cachedPosition = head;
  return all;
}
