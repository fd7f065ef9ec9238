// A terminal or another program changes files without an event, so what is in view is also fetched every few seconds.

import { queryOptions } from "@tanstack/react-query";
import { address, api, call, type Schemas } from "~/lib/api";
import { following } from "~/lib/queries";
import { KEY_HEADER, newKey } from "~/lib/repeats";

export type Entry = Schemas["FileEntry"];

const fresh = { staleTime: 0, meta: following("file.", "trash.", "tool.finished", "profile.") };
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
    ...fresh,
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
    ...fresh,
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
    meta: following("trash.", "profile."),
  });
}

export function restore(profile: string | undefined, id: string, replace: boolean): Promise<unknown> {
  return call(api.POST("/api/trash/{id}/restore", { params: { path: { id }, query: { profile } }, body: { replace } }));
}

/** What to do with a file whose name is taken. */
export type Decision = "skip" | "keepBoth" | "overwrite";

export async function clashesOf(profile: string | undefined, folder: string, files: File[]): Promise<Entry[]> {
  const body = { path: `./${folder}`, names: files.map(({ name }) => name) };
  return (await call(api.POST("/api/files/clashes", { params: { query: { profile } }, body }))).clashes;
}

/** A form gets a new boundary each time that it is sent, so a repeat needs the same bytes as well as the same key. */
let unanswered: { files: File[]; wish: string; body: Blob; headers: Record<string, string> } | undefined;

/** A file whose name is taken, and for which nothing was decided, is a 409. */
export async function upload(
  profile: string | undefined,
  folder: string,
  files: File[],
  decisions: Map<string, Decision>,
): Promise<Schemas["FileChanged"]> {
  const wish = JSON.stringify([profile, folder, ...decisions]);
  if (unanswered?.wish !== wish || unanswered.files !== files) {
    const form = new FormData();
    form.set("path", `./${folder}/`);
    form.set("replace", "false");
    for (const file of files) {
      const decision = decisions.get(file.name);
      if (decision === "skip") continue;
      if (decision) form.append(decision, file.name);
      form.append("file", file);
    }
    const encoded = new Response(form);
    const headers = { "Content-Type": encoded.headers.get("Content-Type") ?? "", [KEY_HEADER]: newKey() };
    unanswered = { files, wish, headers, body: await encoded.blob() };
  }
  const { body, headers } = unanswered;
  const reply = await call(
    api.POST("/api/files", { params: { query: { profile } }, body: {}, bodySerializer: () => body, headers }),
  );
  unanswered = undefined;
  return reply;
}

export function downloadAddress(profile: string | undefined, path: string): string {
  return address(`api/files?${new URLSearchParams({ action: "download", profile: profile ?? "", path })}`);
}
