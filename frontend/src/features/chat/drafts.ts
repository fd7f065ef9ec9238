// What has been typed or attached and not sent, for each session.

import { draftFiles, dropDraft, readDraft, saveDraft, useDraft, useDraftFiles } from "~/lib/drafts";

export interface MessageDraft {
  text: string;
  files: File[];
}

export const EMPTY_DRAFT: MessageDraft = { text: "", files: [] };

const keyOf = (session: string): string => `chat/${session}`;

export function getMessageDraft(session: string): MessageDraft {
  return { text: readDraft<string>(keyOf(session)) ?? "", files: draftFiles(keyOf(session)) };
}

export function setMessageDraft(session: string, { text, files }: MessageDraft): void {
  const key = keyOf(session);
  if (!text && files.length === 0) dropDraft(key);
  else saveDraft(key, text, { about: session, files: files === draftFiles(key) ? undefined : files });
}

/** Puts a message back in the composer, ahead of whatever is there. */
export function returnToComposer(session: string, { text, files }: MessageDraft): void {
  const draft = getMessageDraft(session);
  setMessageDraft(session, {
    text: [text, draft.text].filter(Boolean).join("\n\n"),
    files: [...files, ...draft.files],
  });
}

export function useMessageDraft(session: string): MessageDraft {
  return { text: useDraft<string>(keyOf(session)) ?? "", files: useDraftFiles(keyOf(session)) };
}
