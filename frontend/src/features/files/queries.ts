// A terminal or another program changes files without an event, so what is in view is also fetched every few seconds.

import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas, studioUrl } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { asOfOptions } from "~/lib/asOf";
import { type FileScope, folderParams } from "./scope";

export type FileEntry = Schemas["FileEntry"];

const refetchOptions = {
  staleTime: 0,
  meta: refetchOn("file.", "trash.", "tool.finished", "profile.", "undo.finished", "worktree."),
};
const POLL_MS = 5000;

function readParams(scope: FileScope): Omit<FileScope, "at"> & { at?: string } {
  return { ...folderParams(scope), at: scope.at?.toString() };
}

export function folderQuery(scope: FileScope, path: string) {
  return queryOptions({
    queryKey: ["folder", scope, path],
    queryFn: async () => {
      const reply = await call(
        api.GET("/api/files", {
          params: { query: { action: "list", maxDepth: 1, all: true, ...readParams(scope), path } },
        }),
      );
      return "entries" in reply ? reply : Promise.reject(new Error(path));
    },
    refetchInterval: ({ state }) => scope.at === undefined && (state.data?.entries.length ?? 0) < 2000 && POLL_MS,
    ...refetchOptions,
    ...asOfOptions(scope.at),
  });
}

export function fileQuery(scope: FileScope, path: string) {
  return queryOptions({
    queryKey: ["file", scope, path],
    queryFn: async () => {
      const reply = await call(
        api.GET("/api/files", { params: { query: { action: "read", ...readParams(scope), path } } }),
      );
      return "content" in reply ? reply : Promise.reject(new Error(path));
    },
    refetchInterval: ({ state }) =>
      scope.at === undefined && !!state.data && state.data.content.length < 200_000 && POLL_MS,
    gcTime: 0,
    ...refetchOptions,
    ...asOfOptions(scope.at),
  });
}

export function changeFiles(scope: FileScope, body: Schemas["FileFields"]): Promise<Schemas["FileChanged"]> {
  return call(api.POST("/api/files", { params: { query: folderParams(scope) }, body }));
}

export function deleteFile(scope: FileScope, path: string): Promise<Schemas["FileChanged"]> {
  return call(api.DELETE("/api/files", { params: { query: { ...folderParams(scope), path } } }));
}

export function trashQuery(scope: FileScope) {
  return queryOptions({
    queryKey: ["trash", scope],
    queryFn: () => call(api.GET("/api/trash", { params: { query: folderParams(scope) } })),
    meta: refetchOn("trash.", "profile."),
  });
}

export function restoreFromTrash(scope: FileScope, id: string, replace: boolean): Promise<unknown> {
  return call(
    api.POST("/api/trash/{id}/restore", { params: { path: { id }, query: folderParams(scope) }, body: { replace } }),
  );
}

export function downloadUrl(scope: FileScope, path: string): string {
  const given = Object.entries({ action: "download", ...readParams(scope), path }).filter(([, value]) => value);
  return studioUrl(`api/files?${new URLSearchParams(given)}`);
}

type Found = { results: { path: string; line?: number; text?: string }[]; truncated?: boolean };

export function findQuery(by: "name" | "text", scope: FileScope, q: string) {
  return queryOptions({
    queryKey: ["find", by, scope, q],
    queryFn: async ({ signal }): Promise<Found> => {
      // Each search reads the whole workspace, so it waits for a pause in the typing.
      await new Promise((resolve) => setTimeout(resolve, 120));
      const request = { params: { query: { ...folderParams(scope), q } }, signal };
      if (by === "text") return call(api.GET("/api/files/search", request));
      return { results: (await call(api.GET("/api/files/find", request))).paths.map((path) => ({ path })) };
    },
    enabled: !!q.trim(),
    gcTime: 0,
  });
}
