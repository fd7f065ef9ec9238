import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { PROGRESS_EVENTS, refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";
import { fetchAll, fetchBoard } from "./fetchBoard";

export type Task = Schemas["Task"];
export type Column = Schemas["Column"];

export type Progress = Schemas["CardProgress"];

/** What the board and the list are given. */
export interface ViewProps {
  /** Those that the filters let through, in order. */
  tasks: Task[];
  progress: Map<string, Progress>;
  /** By card, the number of its dependencies that are not done. */
  waiting: Map<string, number>;
  readOnly: boolean;
  onOpen: (task: Task) => void;
}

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

/** A project's cards, those that are done last. */
export function projectCardsQuery(projectId: string, at?: AsOf) {
  return queryOptions({
    queryKey: ["project cards", projectId, at],
    queryFn: async () =>
      (await call(api.GET("/api/tasks", { params: { query: { projectId, at: at?.toString() } } }))).tasks,
    select: (tasks) =>
      tasks.toSorted((a, b) => +(a.column === "done") - +(b.column === "done") || b.updatedAt - a.updatedAt),
    meta: { ...refetchOn("task."), pauseMs: 500 },
    ...asOfOptions(at),
  });
}

const byCard = (cards: Progress[]): Map<string, Progress> => new Map(cards.map((card) => [card.taskId, card]));

/** It is apart from the board, so that a step of one card does not fetch or sort all the others. */
export function progressQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["task progress", at],
    queryFn: async () =>
      (await call(api.GET("/api/task-progress", { params: { query: { at: at?.toString() } } }))).cards,
    select: byCard,
    meta: {
      ...refetchOn(
        ...PROGRESS_EVENTS,
        "dispatch.",
        "step.",
        "check.",
        "task.linked",
        "task.moved",
        "crew.status_changed",
      ),
      showsSpend: true,
      pauseMs: 500,
    },
    ...asOfOptions(at),
  });
}

export function cardProgressQuery(id: string, at?: AsOf) {
  const params = { path: { id }, query: { at: at?.toString() } };
  return queryOptions({
    queryKey: ["card progress", id, at],
    queryFn: async () => (await call(api.GET("/api/tasks/{id}", { params }))).task.progress ?? null,
    gcTime: 0,
  });
}

export function byOrder({ order: a }: Task, { order: b }: Task): number {
  const differs = a.findIndex((number, index) => number !== b[index]);
  return differs < 0 || differs >= b.length ? a.length - b.length : (a[differs] ?? 0) - (b[differs] ?? 0);
}
