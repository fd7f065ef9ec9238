import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Worktree = Schemas["Worktree"];

export function worktreeQuery(id: string, at?: AsOf) {
  const params = { path: { id }, query: { at: at?.toString() } };
  return queryOptions({
    queryKey: ["worktree", id, at],
    queryFn: async () => (await call(api.GET("/api/worktrees/{id}", { params }))).worktree,
    meta: refetchOn("worktree."),
    ...asOfOptions(at),
  });
}

export function fetchWorktreeDiff(id: string, path?: string): Promise<Schemas["ChangeList"]> {
  return call(api.GET("/api/worktrees/{id}/diff", { params: { path: { id }, query: { path } } }));
}

export function worktreeDiffQuery(id: string) {
  return queryOptions({
    queryKey: ["worktree diff", id],
    queryFn: () => fetchWorktreeDiff(id),
    gcTime: 0,
    // An editor or a terminal changes files without an event.
    refetchOnWindowFocus: "always",
    meta: {
      ...refetchOn("checkpoint.recorded", "changes.", "undo.finished", "file.", "worktree.conflicts_left"),
      pauseMs: 1000,
    },
  });
}

/** The id of the worktree that a chat works in, or null. */
export function chatWorktreeQuery(key: string, at?: AsOf) {
  const params = { path: { key }, query: { at: at?.toString() } };
  return queryOptions({
    queryKey: ["chat worktree", key, at],
    queryFn: async () => (await call(api.GET("/api/sessions/{key}/status", { params }))).worktreeId,
    meta: refetchOn("session.placed"),
    ...asOfOptions(at),
  });
}

export function requestChanges(id: string, message: string, headers?: Record<string, string>): Promise<unknown> {
  return call(
    api.POST("/api/worktrees/{id}/request-changes", { params: { path: { id } }, headers, body: { message } }),
  );
}
