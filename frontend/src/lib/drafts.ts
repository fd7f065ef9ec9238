// Stores drafts: text and files that the user has not yet saved or sent. They survive closing a dialog, leaving a page
// and reloading. Each window edits its own copy in memory, so typing in one window does not change another.

import { clear, del, get, set } from "idb-keyval";
import { useEffect, useSyncExternalStore } from "react";
import { isRecord } from "./json";
import { loadLocal, localNames, saveLocal } from "./storage";
import { createStore } from "./store";

export interface DraftOptions {
  /** The id of a session, dispatch or task. Erasing that deletes this draft too. */
  about?: string;
  /** A secret draft stays in memory only, so the browser asks before the page is closed. */
  isSecret?: boolean;
  files?: File[];
}

export interface DraftRecord extends DraftOptions {
  value: unknown;
  /** When the draft was last edited. */
  at: number;
  /** The log position of the last erasure or redaction that this draft has been checked against. */
  checked: number;
  hasFiles?: boolean;
}

interface CacheEntry {
  record: DraftRecord | undefined;
  /** The text in localStorage when this window last read or wrote it. */
  stored: string;
  /** The user has edited the draft in this window. */
  isEditedHere?: boolean;
}

const PREFIX = "drafts.";
/** localStorage holds only a few megabytes and is written on every keystroke, so longer drafts stay in memory. */
const MAX_STORED = 500_000;
const NO_FILES: File[] = [];

const cache = new Map<string, CacheEntry>();
const changeCount = createStore(0);
/** IndexedDB drops a write that has not ended when the page is closed. */
let unfinishedFileWrites = 0;
/** The log position of the last erasure or redaction that this window knows of. */
export const lastRemoval = createStore(0);

export const onDraftChange = changeCount.subscribe;
const notifyChanged = (): void => changeCount.set(changeCount.get() + 1);
const storedText = (key: string): string => loadLocal(PREFIX + key) ?? "";
const filesKey = (key: string): string => `files.${key.replace(/^chat\//, "")}`;

function parse(text: string): DraftRecord | undefined {
  try {
    const record: unknown = JSON.parse(text);
    return isRecord(record) && "value" in record ? (record as unknown as DraftRecord) : undefined;
  } catch {
    return undefined;
  }
}

function serialise(record: DraftRecord | undefined): string {
  const text = record && !record.isSecret ? JSON.stringify({ ...record, files: undefined }) : "";
  return text.length > MAX_STORED ? "" : text;
}

async function storedFiles(key: string): Promise<File[]> {
  return (await get<File[]>(filesKey(key)).catch(console.warn)) ?? NO_FILES;
}

function storeFiles(key: string, files: File[]): void {
  const writing = files.length > 0 ? set(filesKey(key), files) : del(filesKey(key));
  unfinishedFileWrites++;
  void writing.catch(console.warn).finally(() => unfinishedFileWrites--);
}

function cacheEntry(key: string): CacheEntry {
  const cached = cache.get(key);
  if (cached) return cached;
  const stored = storedText(key);
  const loaded: CacheEntry = { record: parse(stored), stored };
  cache.set(key, loaded);
  const attach = (files: File[]): void => {
    const current = cache.get(key);
    if (current?.record?.hasFiles && !current.record.files) current.record = { ...current.record, files };
    notifyChanged();
  };
  if (loaded.record?.hasFiles) void storedFiles(key).then(attach);
  return loaded;
}

export function readDraft<T>(key: string): T | undefined {
  return cacheEntry(key).record?.value as T | undefined;
}

/** After a reload this is empty until IndexedDB has answered. */
export function draftFiles(key: string): File[] {
  return cacheEntry(key).record?.files ?? NO_FILES;
}

export async function loadDraftFiles(key: string): Promise<File[]> {
  const record = cache.get(key)?.record ?? parse(storedText(key));
  return record?.files ?? (record?.hasFiles ? storedFiles(key) : NO_FILES);
}

/** If `options.files` is left out, the draft keeps its current files. */
export function saveDraft(key: string, value: unknown, options: DraftOptions = {}): void {
  const old = cacheEntry(key).record;
  const files = options.files ?? old?.files;
  const hasFiles = files ? files.length > 0 : old?.hasFiles;
  const record = { ...options, value, files, hasFiles, at: Date.now(), checked: old?.checked ?? lastRemoval.get() };
  if (files && files !== old?.files && (hasFiles || old?.hasFiles)) storeFiles(key, files);
  const stored = serialise(record);
  saveLocal(PREFIX + key, stored);
  cache.set(key, { record, stored, isEditedHere: true });
  notifyChanged();
}

/** Deletes this window's draft. If another window has since stored its own under the same key, that one stays. */
export function dropDraft(key: string): void {
  const { record, stored } = cacheEntry(key);
  if (storedText(key) === stored) {
    saveLocal(PREFIX + key, "");
    if (record?.hasFiles) storeFiles(key, NO_FILES);
  }
  cache.set(key, { record: undefined, stored: "" });
  notifyChanged();
}

/** Without this, closing the window would store again the drafts that were edited in it. */
export function forgetDraftsInMemory(): void {
  cache.clear();
}

export function deleteDraftFiles(): Promise<void> {
  return clear();
}

export function draftKeys(prefix = ""): string[] {
  const stored = localNames().flatMap((name) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : []));
  const inMemory = [...cache].flatMap(([key, { record }]) => (record ? key : []));
  const keys = new Set([...stored, ...inMemory]);
  return [...keys].filter((key) => key.startsWith(prefix)).sort();
}

/** Returns this window's copy and the stored copy, which another window may have written. */
export function draftCopies(key: string): DraftRecord[] {
  return [cache.get(key)?.record, parse(storedText(key))].filter((record) => record !== undefined);
}

/**
 * Applies `rewrite` to both copies, and deletes a copy for which it returns `undefined`. `files`, if given, replaces
 * the draft's files.
 */
export function rewriteDraft(
  key: string,
  rewrite: (record: DraftRecord) => DraftRecord | undefined,
  files?: File[],
): void {
  const entry = cache.get(key);
  const before = storedText(key);
  const apply = (record: DraftRecord | undefined): DraftRecord | undefined => {
    const next = record && rewrite(record);
    return next && files ? { ...next, files, hasFiles: files.length > 0 } : next;
  };
  const old = parse(before);
  const stored = serialise(apply(parse(before)));
  saveLocal(PREFIX + key, stored);
  if (old?.hasFiles && (files || !stored)) storeFiles(key, (stored && files) || NO_FILES);
  if (entry) {
    const wasInSync = entry.stored === before;
    cache.set(key, { ...entry, record: apply(entry.record), stored: wasInSync ? stored : entry.stored });
  }
  notifyChanged();
}

/** Moves the drafts of a renamed file or folder to its new path. */
export function moveDrafts(from: string, to: string): void {
  for (const key of draftKeys(from).filter((key) => `${key}/`.startsWith(`${from}/`))) {
    saveDraft(to + key.slice(from.length), readDraft(key));
    dropDraft(key);
  }
}

function isOnlyInMemory(key: string, { record, stored, isEditedHere }: CacheEntry): boolean {
  return !!record && !!isEditedHere && (!stored || storedText(key) !== stored);
}

export function useDraft<T>(key: string): T | undefined {
  // On unmount, forget a copy that is safely stored, so that the next read sees what other windows have stored since.
  useEffect(
    () => () => {
      const entry = cache.get(key);
      if (entry && !isOnlyInMemory(key, entry) && !entry.record?.hasFiles) cache.delete(key);
    },
    [key],
  );
  return useSyncExternalStore(changeCount.subscribe, () => readDraft<T>(key));
}

export function useDraftFiles(key: string): File[] {
  return useSyncExternalStore(changeCount.subscribe, () => draftFiles(key));
}

addEventListener("beforeunload", (event) => {
  if (unfinishedFileWrites > 0) event.preventDefault();
  for (const [key, entry] of [...cache].filter(([key, entry]) => isOnlyInMemory(key, entry))) {
    if (!storedText(key)) saveLocal(PREFIX + key, serialise(entry.record));
    if (!storedText(key) || storedText(key) !== serialise(entry.record)) event.preventDefault();
  }
});

// Earlier releases stored the composer's and the SQL editor's text under other keys, as plain strings.
function migrateLegacyDrafts(): void {
  for (const name of localNames()) {
    const session = /^(?:draft|files)\.(.+)/.exec(name)?.[1];
    const text = loadLocal(session ? `draft.${session}` : name) ?? "";
    const hasFiles = !!loadLocal(`files.${session}`);
    if ((!session && name !== "sql") || !loadLocal(name)) continue;
    const record = { value: session ? text : { sql: text }, about: session, hasFiles, at: 0, checked: 0 };
    saveLocal(PREFIX + (session ? `chat/${session}` : name), serialise(record));
    for (const old of session ? [`draft.${session}`, `files.${session}`] : [name]) saveLocal(old, "");
  }
}

migrateLegacyDrafts();
