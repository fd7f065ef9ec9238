import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export function projectQuery(id: string, at?: AsOf) {
  return queryOptions({
    queryKey: ["project", id, at],
    queryFn: () => call(api.GET("/api/projects/{id}", { params: { path: { id }, query: { at: at?.toString() } } })),
    // A folder can go missing, or become a repository, without an event.
    staleTime: 0,
    meta: { showsSpend: true, ...refetchOn("project.", "run.completed", "price.", "session.placed") },
    ...asOfOptions(at),
  });
}

export function changeProject(
  id: string,
  body: Schemas["ProjectFields"],
  headers?: Record<string, string>,
): Promise<Schemas["OneProject"]> {
  return call(api.PATCH("/api/projects/{id}", { params: { path: { id } }, headers, body }));
}

export function foldersQuery(path: string) {
  return queryOptions({
    queryKey: ["machine folders", path],
    queryFn: () => call(api.GET("/api/folders", { params: { query: { path } } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

export function changingTurnsQuery(id: string, at?: AsOf) {
  return infiniteQueryOptions({
    queryKey: ["project changes", id, at],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/projects/{id}/changes", { params: { path: { id }, query: { before, at: at?.toString() } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextBefore }) => nextBefore ?? undefined,
    select: ({ pages }) => pages.flatMap(({ turns }) => turns),
    meta: refetchOn("changes.", "session."),
    ...asOfOptions(at),
  });
}

export function openWorktreesQuery(id: string, at?: AsOf) {
  const params = { path: { id }, query: { at: at?.toString() } };
  return queryOptions({
    queryKey: ["open worktrees", id, at],
    queryFn: async () => (await call(api.GET("/api/projects/{id}/worktrees", { params }))).worktrees,
    meta: refetchOn("worktree."),
    ...asOfOptions(at),
  });
}

export const checkpointStorageQuery = queryOptions({
  queryKey: ["checkpoint storage"],
  queryFn: () => call(api.GET("/api/checkpoints")),
  gcTime: 0,
  meta: { ...refetchOn("checkpoint"), pauseMs: 2000 },
});
