// Takes what has been erased or redacted out of the drafts. No event says what that was, so the server is shown
// each draft that is older than a removal, and answers with the parts of it that must go.

import { api, call } from "./api";
import { allDraftFiles, copiesOf, draftKeys, type Kept, lastRemoval, rewriteDraft } from "./drafts";
import { isSame, mapTexts, textsIn } from "./json";
import { isLive, onEvent } from "./live";
import { createStore } from "./store";

const MARK = "[redacted]";
const RETRY_MS = 2000;
const MAX_READ_BYTES = 8 << 20;

/** Counts the times that something was taken out. */
export const cleanings = createStore(0);

let checking = Promise.resolve();

/** Whatever sends a draft waits for this first. */
export function removalsChecked(): Promise<void> {
  return checking;
}

/** True if it lost something. */
async function clean(key: string, latest: number): Promise<boolean> {
  const copies = copiesOf(key).filter(({ checked }) => checked !== latest);
  if (copies.length === 0) return false;
  // A position past the last removal is from another log, such as the one before a backup was restored.
  const after = Math.min(...copies.map(({ checked }) => (checked > latest ? 0 : checked)));
  const since = (texts: string[]) => call(api.POST("/api/log/removals", { body: { after, texts } }));
  const [files, tainted] = [await allDraftFiles(key), new Set<File>()];
  for (const file of files) {
    if ((await since([await file.slice(0, MAX_READ_BYTES).text()])).found.length > 0) tainted.add(file);
  }
  const { found, erased, unknownUntil } = await since([...new Set(copies.flatMap(({ value }) => textsIn(value)))]);
  const left = tainted.size > 0 ? (await allDraftFiles(key)).filter((file) => !isAmong(file, tainted)) : undefined;
  let hasLost = tainted.size > 0;
  const rewrite = (kept: Kept): Kept | undefined => {
    if (kept.checked === latest) return kept;
    const isGone = (kept.about && erased.includes(kept.about)) || (unknownUntil !== null && kept.at < unknownUntil);
    const value = mapTexts(kept.value, (text) => found.reduce((rest, secret) => rest.replaceAll(secret, MARK), text));
    const isChanged = !isSame(value, kept.value);
    hasLost ||= isGone || isChanged;
    return isGone ? undefined : { ...kept, value: isChanged ? value : kept.value, checked: latest };
  };
  rewriteDraft(key, rewrite, left);
  return hasLost;
}

/** Each read from storage makes new objects. */
function isAmong({ name, size }: File, files: Set<File>): boolean {
  return [...files].some((file) => file.name === name && file.size === size);
}

async function check(): Promise<void> {
  const { latest } = await call(api.POST("/api/log/removals", { body: {} }));
  lastRemoval.set(latest);
  for (const key of draftKeys()) {
    if (await clean(key, latest)) cleanings.set(cleanings.get() + 1);
  }
}

/** Checks now, at each removal and after each gap in the live log, until the returned function is called. */
export function watchRemovals(): () => void {
  let retry: ReturnType<typeof setTimeout> | undefined;
  const again = (): void => {
    clearTimeout(retry);
    checking = checking.then(check).catch(() => {
      if (isLive.get()) retry = setTimeout(again, RETRY_MS);
    });
  };
  const stops = [
    onEvent(({ type }) => type === "log.redacted" && again()),
    isLive.subscribe(() => isLive.get() && again()),
  ];
  again();
  return () => {
    clearTimeout(retry);
    for (const stop of stops) stop();
  };
}
