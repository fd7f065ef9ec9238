// A terminal or another program changes files without an event, so what is in view is also fetched every few seconds.

import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas, studioUrl } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

export type FileEntry = Schemas["FileEntry"];

const refetchOptions = { staleTime: 0, meta: refetchOn("file.", "trash.", "tool.finished", "profile.") };
const POLL_MS = 5000;

export function folderQuery(profile: string | undefined, path: string) {
  return queryOptions({
    queryKey: ["folder", profile, path],
    queryFn: async () => {
      const reply = await call(
        api.GET("/api/files", { params: { query: { action: "list", maxDepth: 1, all: true, profile, path } } }),
      );
      return "entries" in reply ? reply : Promise.reject(new Error(path));
    },
    refetchInterval: ({ state }) => (state.data?.entries.length ?? 0) < 2000 && POLL_MS,
    ...refetchOptions,
  });
}

export function fileQuery(profile: string | undefined, path: string) {
  return queryOptions({
    queryKey: ["file", profile, path],
    queryFn: async () => {
      const reply = await call(api.GET("/api/files", { params: { query: { action: "read", profile, path } } }));
      return "content" in reply ? reply : Promise.reject(new Error(path));
    },
    refetchInterval: ({ state }) => !!state.data && state.data.content.length < 200_000 && POLL_MS,
    gcTime: 0,
    ...refetchOptions,
  });
}

export function changeFiles(profile: string | undefined, body: Schemas["FileFields"]): Promise<Schemas["FileChanged"]> {
  return call(api.POST("/api/files", { params: { query: { profile } }, body }));
}

export function deleteFile(profile: string | undefined, path: string): Promise<Schemas["FileChanged"]> {
  return call(api.DELETE("/api/files", { params: { query: { profile, path } } }));
}

export function trashQuery(profile: string) {
  return queryOptions({
    queryKey: ["trash", profile],
    queryFn: () => call(api.GET("/api/trash", { params: { query: { profile } } })),
    meta: refetchOn("trash.", "profile."),
  });
}

export function restoreFromTrash(profile: string | undefined, id: string, replace: boolean): Promise<unknown> {
  return call(api.POST("/api/trash/{id}/restore", { params: { path: { id }, query: { profile } }, body: { replace } }));
}

export function downloadUrl(profile: string | undefined, path: string): string {
  return studioUrl(`api/files?${new URLSearchParams({ action: "download", profile: profile ?? "", path })}`);
}

type Found = { results: { path: string; line?: number; text?: string }[]; truncated?: boolean };

export function findQuery(by: "name" | "text", profile: string | undefined, q: string) {
  return queryOptions({
    queryKey: ["find", by, profile, q],
    queryFn: async ({ signal }): Promise<Found> => {
      // Each search reads the whole workspace, so it waits for a pause in the typing.
      await new Promise((resolve) => setTimeout(resolve, 120));
      const request = { params: { query: { profile, q } }, signal };
      if (by === "text") return call(api.GET("/api/files/search", request));
      return { results: (await call(api.GET("/api/files/find", request))).paths.map((path) => ({ path })) };
    },
    enabled: !!q.trim(),
    gcTime: 0,
  });
}
