// Arranges chats as the rows of a list: under headings, with those of a crew, mission, card or job folded together.

import type { Schemas } from "~/lib/api/client";

type Session = Schemas["Session"];

/** A number is the start of a month. */
export type Group = "needsYou" | "pinned" | "today" | "yesterday" | "week" | "month" | number;

export type HeadingRow = { kind: "heading"; id: string; group: Group };
export type ChatRow = { kind: "chat"; id: string; session: Session; isNested: boolean };
export type ParentRow = { kind: "parent"; id: string; parent: Schemas["Work"]; sessions: Session[]; isOpen: boolean };
export type ListRow = HeadingRow | ChatRow | ParentRow;

export interface Arrangement {
  /** The date that the chats are sorted by. Without one there are no headings. */
  date?: "updatedAt" | "createdAt";
  /** These groups come before the dates, and their chats are never folded away. */
  first: ("needsYou" | "pinned")[];
  nests: boolean;
}

export function dateGroup(when: number, now: number): Group {
  const today = new Date(now);
  const daysAgo = (days: number): number => +new Date(today.getFullYear(), today.getMonth(), today.getDate() - days);
  if (when >= daysAgo(0)) return "today";
  if (when >= daysAgo(1)) return "yesterday";
  if (when >= daysAgo(7)) return "week";
  if (when >= daysAgo(30)) return "month";
  const date = new Date(when);
  return +new Date(date.getFullYear(), date.getMonth());
}

/** Pages that were fetched at different moments can repeat a chat. Its first copy is kept. */
function withoutRepeats(sessions: Session[]): Session[] {
  const seen = new Set<string>();
  return sessions.filter(({ chatKey }) => !seen.has(chatKey) && seen.add(chatKey));
}

const chatRow = (session: Session, isNested = false): ChatRow => ({
  kind: "chat",
  id: `chat/${session.chatKey}`,
  session,
  isNested,
});

/** A parent takes the place of its latest chat. */
export function listRows(
  sessions: Session[],
  { date, first, nests }: Arrangement,
  now: number,
  isOpen: (id: string, sessions: Session[]) => boolean,
): ListRow[] {
  const chats = withoutRepeats(sessions);
  if (!date) return chats.map((session) => chatRow(session));

  const groups = new Map<Group, (ChatRow | ParentRow)[]>(first.map((group) => [group, []]));
  const parents = new Map<string, ParentRow>();
  const add = (group: Group, row: ChatRow | ParentRow): void => {
    if (!groups.get(group)?.push(row)) groups.set(group, [row]);
  };

  for (const session of chats.toSorted((a, b) => b[date] - a[date])) {
    const leading = first.find((group) => session[group]);
    const parent = nests && !leading && session.parent;
    if (!parent) {
      add(leading ?? dateGroup(session[date], now), chatRow(session));
      continue;
    }
    const id = `parent/${parent.kind}/${parent.id}`;
    const row = parents.get(id) ?? { kind: "parent", id, parent, sessions: [], isOpen: false };
    if (!parents.has(id)) add(dateGroup(session[date], now), row);
    parents.set(id, row);
    row.sessions.push(session);
  }

  // A turn that waits for an answer is more urgent than one that has already failed.
  const isWaiting = (row: ChatRow | ParentRow): boolean => row.kind === "chat" && row.session.status !== "idle";
  groups.get("needsYou")?.sort((a, b) => +isWaiting(b) - +isWaiting(a));

  const unfolded = (row: ChatRow | ParentRow): ListRow[] =>
    row.kind === "parent" && isOpen(row.id, row.sessions)
      ? [{ ...row, isOpen: true }, ...row.sessions.map((session) => chatRow(session, true))]
      : [row];

  return [...groups].flatMap(([group, rows]): ListRow[] =>
    rows.length > 0 ? [{ kind: "heading", id: `heading/${group}`, group }, ...rows.flatMap(unfolded)] : [],
  );
}
