// Encodes a message's files for upload, and fetches those of a past turn.

import { api, call, type Schemas, studioUrl } from "~/lib/api/client";
import { asDataUrl, scaleImage } from "~/lib/images";
import type { MessageDraft } from "./drafts";
import type { Turn } from "./queries";

const MAX_SIDE = 1920;
const MAX_PICTURE_BYTES = 1_000_000;

/** Rebuilds a turn's prompt and attachments as a draft, to send or edit again. */
export async function draftFromTurn({ run, text, attachments }: Turn): Promise<MessageDraft> {
  const download = async ({ name, contentType }: Schemas["Attachment"], index: number): Promise<File> => {
    const params = { path: { id: run.id, index } };
    const blob = await call(api.GET("/api/runs/{id}/attachments/{index}", { params, parseAs: "blob" }));
    return new File([blob], name, { type: contentType });
  };
  return { text, files: await Promise.all(attachments.map(download)) };
}

export function attachmentUrl(runId: string, index: number): string {
  return studioUrl(`api/runs/${runId}/attachments/${index}`);
}

/** Shrinks photos before upload. One that the browser cannot decode is sent unchanged. */
export async function encodeAttachment(file: File): Promise<Schemas["NewAttachment"]> {
  const isPhoto = file.type.startsWith("image/") && file.type !== "image/svg+xml";
  const sent = isPhoto ? await scaleImage(file, MAX_SIDE, MAX_PICTURE_BYTES).catch(() => file) : file;
  const isRenamed = sent.type !== file.type;
  return { name: isRenamed ? file.name.replace(/(\.\w+)?$/, ".jpg") : file.name, dataUrl: await asDataUrl(sent) };
}
