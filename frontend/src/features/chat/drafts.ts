// What has been typed or attached and not sent, for each session. It outlasts a reload.

import { del, get, set } from "idb-keyval";
import { useSyncExternalStore } from "react";
import { onEvent } from "~/lib/live";
import { recall, remember } from "~/lib/remembered";
import { createStore } from "~/lib/store";

export interface Draft {
  text: string;
  files: File[];
}

export const BLANK: Draft = { text: "", files: [] };

const drafts = new Map<string, Draft>();
const edits = createStore(0);

export function getDraft(session: string): Draft {
  const known = drafts.get(session);
  if (known) return known;
  const draft = { text: recall(`draft.${session}`) ?? "", files: [] };
  drafts.set(session, draft);
  const restore = (files: File[] = []): void => {
    const now = getDraft(session);
    if (files.length > 0 && now.files === draft.files) setDraft(session, { ...now, files });
  };
  if (recall(`files.${session}`)) get<File[]>(`files.${session}`).then(restore, console.warn);
  return draft;
}

export function setDraft(session: string, draft: Draft): void {
  const key = `files.${session}`;
  if (draft.files !== drafts.get(session)?.files && (draft.files.length > 0 || recall(key))) {
    remember(key, draft.files.length > 0 ? "kept" : "");
    (draft.files.length > 0 ? set(key, draft.files) : del(key)).catch(console.warn);
  }
  drafts.set(session, draft);
  remember(`draft.${session}`, draft.text);
  edits.set(edits.get() + 1);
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
  return useSyncExternalStore(edits.subscribe, () => getDraft(session));
}
