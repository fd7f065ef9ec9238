// Reading a folder's files, now or as they were at a position in the log.

import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas, studioUrl } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

/** With none of these, it is the default workspace. */
export interface FolderScope {
  sessionKey?: string;
  projectId?: string;
  worktreeId?: string;
}

export interface FileAddress {
  scope: FolderScope;
  path: string;
  at?: AsOf;
}

/** A file as a viewer gets it. */
export interface ViewedFile extends FileAddress {
  /** The absolute path of the scope's folder. */
  base: string;
  size: number;
  modifiedAt: string;
}

export type Listing = Extract<Schemas["FileReply"], { entries: unknown }>;

/** No event tells of a write by a command that is still running, or by a program outside Studio. */
const POLL_MS = 3000;

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

export function listingQuery({ scope, path, at }: FileAddress) {
  return queryOptions({
    queryKey: ["folder-listing", scope, path, at],
    queryFn: async () => {
      const query = { ...scope, path, at: at?.toString(), action: "list", maxDepth: 0, all: true } as const;
      return (await call(api.GET("/api/files", { params: { query } }))) as Listing;
    },
    meta: { ...refetchOn("checkpoint.", "undo.finished", "file."), pauseMs: 300 },
    refetchInterval: at === undefined && POLL_MS,
    gcTime: 0,
    ...asOfOptions(at),
  });
}

/** A folder is downloaded as a ZIP file. */
export function downloadUrl({ scope, path, at }: FileAddress): string {
  const fields = Object.entries({ ...scope, path, at, action: "download" }).filter(([, value]) => value !== undefined);
  return studioUrl(`api/files?${new URLSearchParams(fields.map(([name, value]) => [name, String(value)]))}`);
}

export function fetchBytes({ scope, path, at }: FileAddress, signal: AbortSignal): Promise<ArrayBuffer> {
  const query = { ...scope, path, at: at?.toString(), action: "download" } as const;
  return call(api.GET("/api/files", { params: { query }, parseAs: "arrayBuffer", signal }));
}

/** An address that needs no login, under which the file's relative links work. */
export async function fetchPreviewUrl({ scope, path }: FileAddress): Promise<string> {
  return studioUrl((await call(api.GET("/api/files/preview", { params: { query: { ...scope, path } } }))).url);
}
