// Removes erased and redacted text from drafts. Events do not contain the removed text, so each draft older than a
// removal is sent to the server, which replies with the parts to delete.

import { api, call } from "~/lib/api/client";
import { type DraftRecord, draftCopies, draftKeys, lastRemoval, loadDraftFiles, rewriteDraft } from "./drafts";
import { isDeepEqual, mapStrings, stringsIn } from "./json";
import { isConnected, onEvent } from "./live";
import { createStore } from "./store";

const REDACTED = "[redacted]";
const RETRY_MS = 2000;
const MAX_READ_BYTES = 8 << 20;

/** Increases each time something is removed from a draft. */
export const draftCleanupCount = createStore(0);

let checking = Promise.resolve();

/** Resolves when the current cleanup is done. Await it before sending a draft. */
export function draftCleanupDone(): Promise<void> {
  return checking;
}

/** Returns true if something was removed from the draft. */
async function cleanDraft(key: string, latest: number): Promise<boolean> {
  const copies = draftCopies(key).filter(({ checked }) => checked !== latest);
  if (copies.length === 0) return false;
  // A position past the last removal is from another log, such as the one before a backup was restored.
  const after = Math.min(...copies.map(({ checked }) => (checked > latest ? 0 : checked)));
  const findRemoved = (texts: string[]) => call(api.POST("/api/log/removals", { body: { after, texts } }));
  const files = await loadDraftFiles(key);
  const filesToRemove = new Set<File>();
  for (const file of files) {
    const text = await file.slice(0, MAX_READ_BYTES).text();
    const { found } = await findRemoved([text]);
    if (found.length > 0) filesToRemove.add(file);
  }
  const draftTexts = new Set(copies.flatMap(({ value }) => stringsIn(value)));
  const { found, erased, unknownUntil } = await findRemoved([...draftTexts]);
  const remainingFiles =
    filesToRemove.size > 0 ? (await loadDraftFiles(key)).filter((file) => !isAmong(file, filesToRemove)) : undefined;
  let removedSomething = filesToRemove.size > 0;

  const rewrite = (record: DraftRecord): DraftRecord | undefined => {
    if (record.checked === latest) return record;
    const isGone =
      (record.about && erased.includes(record.about)) || (unknownUntil !== null && record.at < unknownUntil);
    const value = mapStrings(record.value, (text) =>
      found.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text),
    );
    const isChanged = !isDeepEqual(value, record.value);
    removedSomething ||= isGone || isChanged;
    return isGone ? undefined : { ...record, value: isChanged ? value : record.value, checked: latest };
  };

  rewriteDraft(key, rewrite, remainingFiles);
  return removedSomething;
}

/** Compares by name and size, because each read from IndexedDB creates new `File` objects. */
function isAmong({ name, size }: File, files: Set<File>): boolean {
  return [...files].some((file) => file.name === name && file.size === size);
}

async function cleanAllDrafts(): Promise<void> {
  const { latest } = await call(api.POST("/api/log/removals", { body: {} }));
  lastRemoval.set(latest);
  for (const key of draftKeys()) {
    if (await cleanDraft(key, latest)) draftCleanupCount.set(draftCleanupCount.get() + 1);
  }
}

/** Cleans the drafts now, after each removal and after each reconnection, until the returned function is called. */
export function watchRemovals(): () => void {
  let retry: ReturnType<typeof setTimeout> | undefined;

  const scheduleCheck = (): void => {
    clearTimeout(retry);
    checking = checking.then(cleanAllDrafts).catch(() => {
      if (isConnected.get()) retry = setTimeout(scheduleCheck, RETRY_MS);
    });
  };

  const unsubscribers = [
    onEvent(({ type }) => {
      if (type === "log.redacted") scheduleCheck();
    }),
    isConnected.subscribe(() => {
      if (isConnected.get()) scheduleCheck();
    }),
  ];

  scheduleCheck();

  return () => {
    clearTimeout(retry);
    for (const unsubscribe of unsubscribers) unsubscribe();
  };
}
