// What the palette lists, and in which order.

import type { Action } from "~/components/ui/Menu";

export interface Entry extends Action {
  id: string;
  /** Shown beside the label. */
  detail?: string;
  /** Searched, and not shown. */
  keywords?: string;
}

export interface Group {
  name: string;
  entries: Entry[];
  /** The server has matched these already. They stay last, so that their late arrival moves nothing. */
  isFromServer?: boolean;
}

const MAX_IN_GROUP = 12;
const NO_MATCH = 4;

/** Lower is better. */
function distance({ label, keywords = "" }: Entry, search: string): number {
  const name = label.toLowerCase();
  const words = search.split(/\s+/);
  if (name === search) return 0;
  if (name.startsWith(search)) return 1;
  if (words.every((word) => name.includes(word))) return 2;
  const text = `${name} ${keywords.toLowerCase()}`;
  return words.every((word) => text.includes(word)) ? 3 : NO_MATCH;
}

/** The groups that have a match, with the best match first. Equal matches keep their order. */
export function rank(groups: Group[], typed: string): Group[] {
  const search = typed.trim().toLowerCase();
  return groups
    .map((group) => {
      const matches = group.entries
        .map((entry) => ({ entry, distance: group.isFromServer ? NO_MATCH : distance(entry, search) }))
        .filter(({ distance }) => group.isFromServer || distance < NO_MATCH)
        .sort((a, b) => a.distance - b.distance)
        .slice(0, MAX_IN_GROUP);
      return { ...group, entries: matches.map(({ entry }) => entry), best: matches[0]?.distance ?? NO_MATCH };
    })
    .filter(({ entries }) => entries.length > 0)
    .sort((a, b) => a.best - b.best);
}
