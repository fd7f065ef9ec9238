// What has been typed or attached and not yet saved or sent. It outlasts its dialog, its page and a reload.
//
// A window works on its own copy of a draft that it shows, so two windows do not type into each other.

import { del, get, set } from "idb-keyval";
import { useEffect, useSyncExternalStore } from "react";
import { isRecord } from "./json";
import { recall, remember, rememberedNames } from "./remembered";
import { createStore } from "./store";

export interface Keeping {
  /** The session, dispatch or card whose erasure takes it too. */
  about?: string;
  /** It is never written to the disk, so the browser asks before it leaves. */
  isSecret?: boolean;
  files?: File[];
}

export interface Kept extends Keeping {
  value: unknown;
  /** When it was last typed in. */
  at: number;
  /** The last removal from the log that it has been cleaned of. */
  checked: number;
  hasFiles?: boolean;
}

interface Held {
  kept: Kept | undefined;
  /** What storage had when this window last read or wrote it. */
  stored: string;
  /** This window has typed in it. */
  isOwn?: boolean;
}

const PREFIX = "drafts.";
/** Storage is a few megabytes in all, and is written at each key. */
const MAX_STORED = 500_000;
const NO_FILES: File[] = [];

const held = new Map<string, Held>();
const changes = createStore(0);
/** The last removal from the log that this window knows of. */
export const lastRemoval = createStore(0);

const changed = (): void => changes.set(changes.get() + 1);
const storedText = (key: string): string => recall(PREFIX + key) ?? "";
const filesKey = (key: string): string => `files.${key.replace(/^chat\//, "")}`;

function parse(text: string): Kept | undefined {
  try {
    const kept: unknown = JSON.parse(text);
    return isRecord(kept) && "value" in kept ? (kept as unknown as Kept) : undefined;
  } catch {
    return undefined;
  }
}

function serialise(kept: Kept | undefined): string {
  const text = kept && !kept.isSecret ? JSON.stringify({ ...kept, files: undefined }) : "";
  return text.length > MAX_STORED ? "" : text;
}

async function storedFiles(key: string): Promise<File[]> {
  return (await get<File[]>(filesKey(key)).catch(console.warn)) ?? NO_FILES;
}

function storeFiles(key: string, files: File[]): void {
  (files.length > 0 ? set(filesKey(key), files) : del(filesKey(key))).catch(console.warn);
}

function hold(key: string): Held {
  const known = held.get(key);
  if (known) return known;
  const stored = storedText(key);
  const found: Held = { kept: parse(stored), stored };
  held.set(key, found);
  const attach = (files: File[]): void => {
    const now = held.get(key);
    if (now?.kept?.hasFiles && !now.kept.files) now.kept = { ...now.kept, files };
    changed();
  };
  if (found.kept?.hasFiles) void storedFiles(key).then(attach);
  return found;
}

export function readDraft<T>(key: string): T | undefined {
  return hold(key).kept?.value as T | undefined;
}

/** After a reload they come a moment later than the text. */
export function draftFiles(key: string): File[] {
  return hold(key).kept?.files ?? NO_FILES;
}

export async function allDraftFiles(key: string): Promise<File[]> {
  const kept = held.get(key)?.kept ?? parse(storedText(key));
  return kept?.files ?? (kept?.hasFiles ? storedFiles(key) : NO_FILES);
}

/** Without `files`, it keeps those that it has. */
export function keepDraft(key: string, value: unknown, keeping: Keeping = {}): void {
  const old = hold(key).kept;
  const files = keeping.files ?? old?.files;
  const hasFiles = files ? files.length > 0 : old?.hasFiles;
  const kept = { ...keeping, value, files, hasFiles, at: Date.now(), checked: old?.checked ?? lastRemoval.get() };
  if (files && files !== old?.files && (hasFiles || old?.hasFiles)) storeFiles(key, files);
  const stored = serialise(kept);
  remember(PREFIX + key, stored);
  held.set(key, { kept, stored, isOwn: true });
  changed();
}

/** What another window has stored under the same key since is left to it. */
export function dropDraft(key: string): void {
  const { kept, stored } = hold(key);
  if (storedText(key) === stored) {
    remember(PREFIX + key, "");
    if (kept?.hasFiles) storeFiles(key, NO_FILES);
  }
  held.set(key, { kept: undefined, stored: "" });
  changed();
}

export function draftKeys(start = ""): string[] {
  const stored = rememberedNames().flatMap((name) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : []));
  const keys = new Set([...stored, ...[...held].flatMap(([key, { kept }]) => (kept ? key : []))]);
  return [...keys].filter((key) => key.startsWith(start)).sort();
}

/** This window's, and the stored one, which may be another window's. */
export function copiesOf(key: string): Kept[] {
  return [held.get(key)?.kept, parse(storedText(key))].filter((kept) => kept !== undefined);
}

/** Changes both copies, or with `undefined` drops them. `files` are those that are left, if some must go. */
export function rewriteDraft(key: string, rewrite: (kept: Kept) => Kept | undefined, files?: File[]): void {
  const [own, before] = [held.get(key), storedText(key)];
  const apply = (kept: Kept | undefined): Kept | undefined => {
    const next = kept && rewrite(kept);
    return next && files ? { ...next, files, hasFiles: files.length > 0 } : next;
  };
  const [old, stored] = [parse(before), serialise(apply(parse(before)))];
  remember(PREFIX + key, stored);
  if (old?.hasFiles && (files || !stored)) storeFiles(key, (stored && files) || NO_FILES);
  if (own) held.set(key, { ...own, kept: apply(own.kept), stored: own.stored === before ? stored : own.stored });
  changed();
}

/** For a file or a folder that has been renamed. */
export function moveDrafts(from: string, to: string): void {
  for (const key of draftKeys(from).filter((key) => `${key}/`.startsWith(`${from}/`))) {
    keepDraft(to + key.slice(from.length), readDraft(key));
    dropDraft(key);
  }
}

function isOnlyHere(key: string, { kept, stored, isOwn }: Held): boolean {
  return !!kept && !!isOwn && (!stored || storedText(key) !== stored);
}

export function useDraft<T>(key: string): T | undefined {
  // Once it is out of sight, the next look is at what storage has by then.
  useEffect(
    () => () => {
      const own = held.get(key);
      if (own && !isOnlyHere(key, own) && !own.kept?.hasFiles) held.delete(key);
    },
    [key],
  );
  return useSyncExternalStore(changes.subscribe, () => readDraft<T>(key));
}

export function useDraftFiles(key: string): File[] {
  return useSyncExternalStore(changes.subscribe, () => draftFiles(key));
}

addEventListener("beforeunload", (leaving) => {
  for (const [key, own] of [...held].filter(([key, own]) => isOnlyHere(key, own))) {
    if (!storedText(key)) remember(PREFIX + key, serialise(own.kept));
    if (!storedText(key) || storedText(key) !== serialise(own.kept)) leaving.preventDefault();
  }
});

// Earlier releases stored the composer's and the SQL editor's text by itself.
for (const name of rememberedNames()) {
  const session = /^(?:draft|files)\.(.+)/.exec(name)?.[1];
  const [text, hasFiles] = [recall(session ? `draft.${session}` : name) ?? "", !!recall(`files.${session}`)];
  if ((!session && name !== "sql") || !recall(name)) continue;
  const kept = { value: session ? text : { sql: text }, about: session, hasFiles, at: 0, checked: 0 };
  remember(PREFIX + (session ? `chat/${session}` : name), serialise(kept));
  for (const old of session ? [`draft.${session}`, `files.${session}`] : [name]) remember(old, "");
}
