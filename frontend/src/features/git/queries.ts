// An editor or a terminal changes a repository without an event, so what is in view is also fetched every few seconds.

import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

const refetchOptions = {
  staleTime: 0,
  gcTime: 0,
  refetchInterval: 10_000,
  meta: refetchOn("git.", "changes.", "undo.finished", "worktree.merged", "file.", "project."),
};

export function gitStatusQuery(id: string) {
  return queryOptions({
    queryKey: ["git status", id],
    queryFn: () => call(api.GET("/api/projects/{id}/git", { params: { path: { id } } })),
    ...refetchOptions,
  });
}

export function fetchGitDiff(id: string, staged: boolean, path?: string): Promise<Schemas["ChangeList"]> {
  return call(api.GET("/api/projects/{id}/git/diff", { params: { path: { id }, query: { staged, path } } }));
}

export function gitDiffQuery(id: string, staged: boolean) {
  return queryOptions({
    queryKey: ["git diff", id, staged],
    queryFn: () => fetchGitDiff(id, staged),
    ...refetchOptions,
  });
}

/** It is not refetched, so that what the user confirms is what they have read. */
export function plannedPushQuery(id: string) {
  return queryOptions({
    queryKey: ["planned push", id],
    queryFn: () => call(api.GET("/api/projects/{id}/git/push", { params: { path: { id } } })),
    gcTime: 0,
  });
}
