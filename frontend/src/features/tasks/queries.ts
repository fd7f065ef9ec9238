import { queryOptions } from "@tanstack/react-query";
import { api, call, hasStatus, type Schemas } from "~/lib/api";
import { isLive, onEvent } from "~/lib/live";
import { type At, whenPast } from "~/lib/moment";
import { following, queryClient } from "~/lib/queries";

export type Task = Schemas["Task"];
export type Column = Schemas["Column"];

export const COLUMNS = ["backlog", "todo", "in_progress", "review", "done"] as const;
export const PRIORITIES = ["low", "medium", "high", "critical"] as const;

const MAX_SINGLY = 10;
/** The cards that have changed since the board was fetched, unless that is not known. */
let changed: Set<string> | undefined;

export function noteChange(id: string): void {
  changed?.add(id);
}

onEvent(({ type, stream }) => {
  if (type.startsWith("task.")) noteChange(stream.slice("task/".length));
  if (type === "log.redacted") changed = undefined;
});
isLive.subscribe(() => {
  changed = undefined;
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
  const [known, ids] = [queryClient.getQueryData<Task[]>(["tasks", undefined]), changed];
  changed = new Set();
  try {
    if (!known || !ids || ids.size > MAX_SINGLY) return await fetchAll(undefined);
    const fresh = await Promise.all([...ids].map(fetchCard));
    return [...fresh.flat(), ...known.filter((task) => !ids.has(task.id))];
  } catch (error) {
    changed = undefined;
    throw error;
  }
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
