// Hermes writes its boards without telling Studio, so these queries poll while their screen is in view.

import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

export type KanbanCard = Schemas["KanbanCard"];

export const STATUSES = [
  "triage",
  "todo",
  "scheduled",
  "ready",
  "running",
  "blocked",
  "review",
  "done",
  "archived",
] as const;

const LIVE = { refetchInterval: 2000, staleTime: 0, meta: refetchOn("kanban.") };

export const boardsQuery = queryOptions({
  queryKey: ["hermes boards"],
  queryFn: async () => (await call(api.GET("/api/hermes-boards"))).boards,
  ...LIVE,
});

export function cardsQuery(board: string) {
  return queryOptions({
    queryKey: ["hermes cards", board],
    queryFn: () => call(api.GET("/api/hermes-boards/{board}/cards", { params: { path: { board } } })),
    ...LIVE,
  });
}

export function cardQuery(board: string, id: string) {
  return queryOptions({
    queryKey: ["hermes card", board, id],
    queryFn: () => call(api.GET("/api/hermes-boards/{board}/cards/{id}", { params: { path: { board, id } } })),
    ...LIVE,
  });
}
