// What has been typed or attached and not sent, for each session.

import { draftFiles, dropDraft, keepDraft, readDraft, useDraftFiles, useDraft as useKept } from "~/lib/drafts";
import { onEvent } from "~/lib/live";

export interface Draft {
  text: string;
  files: File[];
}

export const BLANK: Draft = { text: "", files: [] };

const keyOf = (session: string): string => `chat/${session}`;

export function getDraft(session: string): Draft {
  return { text: readDraft<string>(keyOf(session)) ?? "", files: draftFiles(keyOf(session)) };
}

export function setDraft(session: string, { text, files }: Draft): void {
  const key = keyOf(session);
  if (!text && files.length === 0) dropDraft(key);
  else keepDraft(key, text, { about: session, files: files === draftFiles(key) ? undefined : files });
}

/** Puts a message back in the composer, ahead of whatever is there. */
export function putBack(session: string, { text, files }: Draft): void {
  const draft = getDraft(session);
  setDraft(session, { text: [text, draft.text].filter(Boolean).join("\n\n"), files: [...files, ...draft.files] });
}

onEvent(({ type, sessionKey }) => {
  if (type === "session.deleted" && sessionKey) setDraft(sessionKey, BLANK);
});

export function useDraft(session: string): Draft {
  return { text: useKept<string>(keyOf(session)) ?? "", files: useDraftFiles(keyOf(session)) };
}
