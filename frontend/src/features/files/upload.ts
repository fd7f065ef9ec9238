// Uploads files to the workspace, with a decision for each name that is taken.

import { api, call, type Schemas } from "~/lib/api/client";
import { IDEMPOTENCY_HEADER, newIdempotencyKey } from "~/lib/api/idempotency";
import type { FileEntry } from "./queries";
import { type FileScope, folderParams } from "./scope";

/** What to do with a file whose name is taken. */
export type ConflictDecision = "skip" | "keepBoth" | "overwrite";

export async function findNameConflicts(scope: FileScope, folder: string, files: File[]): Promise<FileEntry[]> {
  const body = { path: `./${folder}`, names: files.map(({ name }) => name) };
  return (await call(api.POST("/api/files/clashes", { params: { query: folderParams(scope) }, body }))).clashes;
}

/**
 * The last upload that got no reply. Encoding a form again would change its multipart boundary, and a retry must send
 * the same bytes with the same key.
 */
let unanswered: { files: File[]; fingerprint: string; body: Blob; headers: Record<string, string> } | undefined;

/** The server answers 409 if a file's name is taken and `decisions` has no entry for it. */
export async function upload(
  scope: FileScope,
  folder: string,
  files: File[],
  decisions: Map<string, ConflictDecision>,
): Promise<Schemas["FileChanged"]> {
  const fingerprint = JSON.stringify([scope, folder, ...decisions]);
  if (unanswered?.fingerprint !== fingerprint || unanswered.files !== files) {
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
    const headers = {
      "Content-Type": encoded.headers.get("Content-Type") ?? "",
      [IDEMPOTENCY_HEADER]: newIdempotencyKey(),
    };
    unanswered = { files, fingerprint, headers, body: await encoded.blob() };
  }
  const { body, headers } = unanswered;

  const reply = await call(
    api.POST("/api/files", { params: { query: folderParams(scope) }, body: {}, bodySerializer: () => body, headers }),
  );

  unanswered = undefined;
  return reply;
}
