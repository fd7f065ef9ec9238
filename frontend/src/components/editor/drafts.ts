// What has been typed into files and not yet saved, by the id of each.

import { createStore } from "~/lib/store";

export interface Draft {
  text: string;
  /** The version that it was begun from. */
  base: string;
}

export const drafts = createStore<Record<string, Draft | undefined>>({});
addEventListener("beforeunload", (event) => Object.values(drafts.get()).some(Boolean) && event.preventDefault());

/** For a file or a folder that has been renamed. */
export function moveDrafts(from: string, to: string): void {
  const moved = (id: string): string => (`${id}/`.startsWith(`${from}/`) ? to + id.slice(from.length) : id);
  const kept = Object.entries(drafts.get()).filter(([, draft]) => draft);
  drafts.set(Object.fromEntries(kept.map(([id, draft]) => [moved(id), draft])));
}
