import { queryOptions } from "@tanstack/react-query";
import { api, call, hasStatus, type Schemas } from "~/lib/api";
import { isLive } from "~/lib/live";
import { type At, whenPast } from "~/lib/moment";
import { following, queryClient } from "~/lib/queries";

export type Task = Schemas["Task"];
export type Column = Schemas["Column"];

export const COLUMNS = ["backlog", "todo", "in_progress", "review", "done"] as const;
export const PRIORITIES = ["low", "medium", "high", "critical"] as const;

const MAX_SINGLY = 10;
/** The board in the cache has every event up to here. */
let upTo: number | undefined;

// The server may come back with another log.
isLive.subscribe(() => {
  if (!isLive.get()) upTo = undefined;
});

async function fetchCard(id: string): Promise<Task[]> {
  try {
    return [(await call(api.GET("/api/tasks/{id}", { params: { path: { id } } }))).task];
  } catch (error) {
    if (hasStatus(error, 404)) return [];
    throw error;
  }
}

async function fetchAll(at: At): Promise<Task[]> {
  return (await call(api.GET("/api/tasks", { params: { query: { at: at?.toString() } } }))).tasks;
}

/** A large board is megabytes, so after a few changes only those cards are fetched. */
async function fetchBoard(): Promise<Task[]> {
  const known = queryClient.getQueryData<Task[]>(["tasks", undefined]);
  if (known && upTo !== undefined) {
    const query = { types: "task.*,log.redacted", after: upTo, limit: MAX_SINGLY };
    const { entries, next } = await call(api.GET("/api/audit/entries", { params: { query } }));
    if (!next && entries.every(({ type }) => type !== "log.redacted")) {
      const ids = new Set(entries.map(({ stream }) => stream.slice("task/".length)));
      const fresh = await Promise.all([...ids].map(fetchCard));
      upTo = entries.at(-1)?.position ?? upTo;
      return ids.size === 0 ? known : [...fresh.flat(), ...known.filter((task) => !ids.has(task.id))];
    }
  }
  const { head } = await call(api.GET("/api/log", { params: { query: { limit: 1 } } }));
  const all = await fetchAll(undefined);
  upTo = head;
  return all;
}

export function boardQuery(at?: At) {
  return queryOptions({
    queryKey: ["tasks", at],
    queryFn: () => (at === undefined ? fetchBoard() : fetchAll(at)),
    structuralSharing: false,
    meta: following("task."),
    ...whenPast(at),
  });
}

export function byOrder({ order: a }: Task, { order: b }: Task): number {
  const differs = a.findIndex((number, index) => number !== b[index]);
  return differs < 0 || differs >= b.length ? a.length - b.length : (a[differs] ?? 0) - (b[differs] ?? 0);
}
