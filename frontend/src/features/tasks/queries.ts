import { queryOptions } from "@tanstack/react-query";
import type { Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";
import { fetchAll, fetchBoard } from "./fetchBoard";

export type Task = Schemas["Task"];
export type Column = Schemas["Column"];

export const COLUMNS = ["backlog", "todo", "in_progress", "review", "done"] as const;
export const PRIORITIES = ["low", "medium", "high", "critical"] as const;

export function boardQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["tasks", at],
    queryFn: () => (at === undefined ? fetchBoard() : fetchAll(at)),
    structuralSharing: false,
    meta: refetchOn("task."),
    ...asOfOptions(at),
  });
}

export function byOrder({ order: a }: Task, { order: b }: Task): number {
  const differs = a.findIndex((number, index) => number !== b[index]);
  return differs < 0 || differs >= b.length ? a.length - b.length : (a[differs] ?? 0) - (b[differs] ?? 0);
}
