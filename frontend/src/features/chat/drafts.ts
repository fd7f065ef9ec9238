// What has been typed or attached and not sent, for each chat. A chat's versions share a draft, under its `chatKey`.

import { useEffect, useSyncExternalStore } from "react";
import { draftFiles, dropDraft, onDraftChange, readDraft, saveDraft, useDraft, useDraftFiles } from "~/lib/drafts";
import { createStore } from "~/lib/store";

export interface MessageDraft {
  text: string;
  files: File[];
}

export const EMPTY_DRAFT: MessageDraft = { text: "", files: [] };

const keyOf = (session: string): string => `chat/${session}`;

/** The draft of an edit to a message that has been sent. */
export const editDraftKey = (runId: string): string => `resend/${runId}`;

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

/**
 * Moves to a chat whatever is put under the key of its open version: a message that is taken back, or what was typed
 * before the chat was known.
 */
export function useSharedDraft(session: string, chat: string): void {
  const { text, files } = useMessageDraft(session === chat ? "" : session);
  useEffect(() => {
    if (!text && files.length === 0) return;
    returnToComposer(chat, getMessageDraft(session));
    setMessageDraft(session, EMPTY_DRAFT);
  }, [session, chat, text, files]);
}

/** Set it to a session's key to move the focus to the end of that session's composer. */
export const composerToFocus = createStore("");

/** Adds a paragraph after whatever is in the composer, for the user to go on from. */
export function appendToComposer(session: string, text: string, gap = "\n\n"): void {
  const draft = getMessageDraft(session);
  setMessageDraft(session, { ...draft, text: [draft.text.trimEnd(), text].filter(Boolean).join(gap) });
  composerToFocus.set(session);
}

export function quoteInComposer(session: string, text: string): void {
  const lines = text
    .trim()
    .split(/\r?\n/)
    .map((line) => (line ? `> ${line}` : ">"));
  appendToComposer(session, `${lines.join("\n")}\n\n`);
}

/** Unlike `useMessageDraft`, it does not render again on every keystroke. */
export function useBeginsWithSlash(session: string): boolean {
  return useSyncExternalStore(onDraftChange, () => getMessageDraft(session).text.startsWith("/"));
}

export function useMessageDraft(session: string): MessageDraft {
  return { text: useDraft<string>(keyOf(session)) ?? "", files: useDraftFiles(keyOf(session)) };
}
