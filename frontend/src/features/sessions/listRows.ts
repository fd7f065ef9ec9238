// Arranges chats as the rows of a list: under headings, with those of a crew, mission, card or job folded together.
// The chats of a project can be gathered under it.

import type { Schemas } from "~/lib/api/client";

type Session = Schemas["Session"];
type Project = Schemas["Project"];

/** A number is the start of a month. */
export type Group = "needsYou" | "pinned" | "projects" | "today" | "yesterday" | "week" | "month" | number;

export type HeadingRow = { kind: "heading"; id: string; group: Group };
export type ChatRow = { kind: "chat"; id: string; session: Session; depth: number };
export type ParentRow = {
  kind: "parent";
  id: string;
  parent: Schemas["Work"];
  sessions: Session[];
  isOpen: boolean;
  depth: number;
};
export type ProjectRow = { kind: "project"; id: string; project: Project; sessions: Session[]; isOpen: boolean };
/** Stands for the rest of a project's chats. */
export type MoreRow = { kind: "more"; id: string; project: Project; depth: number };
export type ListRow = HeadingRow | ChatRow | ParentRow | ProjectRow | MoreRow;

export interface ProjectGrouping {
  projects: Project[];
  isOpen: (project: Project) => boolean;
  /** Whether to list all of a project's rows. `rest` are the chats that would be left out. */
  showsAll: (project: Project, rest: Session[]) => boolean;
}

const ROWS_PER_PROJECT = 5;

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

const chatRow = (session: Session, depth = 0): ChatRow => ({
  kind: "chat",
  id: `chat/${session.chatKey}`,
  session,
  depth,
});

export function sessionsIn(row: ListRow): Session[] {
  if (row.kind === "heading" || row.kind === "more") return [];
  return row.kind === "chat" ? [row.session] : row.sessions;
}

/** A parent takes the place of its latest chat. */
export function listRows(
  sessions: Session[],
  { date, first, nests }: Arrangement,
  now: number,
  isOpen: (id: string, sessions: Session[]) => boolean,
  grouping?: ProjectGrouping,
): ListRow[] {
  const chats = withoutRepeats(sessions);
  if (!date) return chats.map((session) => chatRow(session));

  const groups = new Map<Group, (ChatRow | ParentRow)[]>([...first, "projects" as const].map((group) => [group, []]));
  const projects = new Map(grouping?.projects.map((project) => [project.id, project]));
  const inProjects = new Map<Project, (ChatRow | ParentRow)[]>();
  const parents = new Map<string, ParentRow>();
  const add = (place: Group | Project, row: ChatRow | ParentRow): void => {
    if (typeof place === "object") {
      if (!inProjects.get(place)?.push(row)) inProjects.set(place, [row]);
    } else if (!groups.get(place)?.push(row)) groups.set(place, [row]);
  };

  for (const session of chats.toSorted((a, b) => b[date] - a[date])) {
    const leading = first.find((group) => session[group]);
    const parent = nests && !leading && session.parent;
    const project = leading ? undefined : projects.get(session.projectId ?? "");
    const place = leading ?? project ?? dateGroup(session[date], now);
    const depth = project ? 1 : 0;
    if (!parent) {
      add(place, chatRow(session, depth));
      continue;
    }
    const id = `parent/${project?.id ?? ""}/${parent.kind}/${parent.id}`;
    const row = parents.get(id) ?? { kind: "parent", id, parent, sessions: [], isOpen: false, depth };
    if (!parents.has(id)) add(place, row);
    parents.set(id, row);
    row.sessions.push(session);
  }

  // A turn that waits for an answer is more urgent than one that has already failed.
  const isWaiting = (row: ChatRow | ParentRow): boolean => row.kind === "chat" && row.session.status !== "idle";
  groups.get("needsYou")?.sort((a, b) => +isWaiting(b) - +isWaiting(a));

  const unfolded = (row: ChatRow | ParentRow): ListRow[] =>
    row.kind === "parent" && isOpen(row.id, row.sessions)
      ? [{ ...row, isOpen: true }, ...row.sessions.map((session) => chatRow(session, row.depth + 1))]
      : [row];

  const projectRows = ([project, rows]: [Project, (ChatRow | ParentRow)[]]): ListRow[] => {
    const id = `project/${project.id}`;
    const row: ProjectRow = {
      kind: "project",
      id,
      project,
      sessions: rows.flatMap(sessionsIn),
      isOpen: !!grouping?.isOpen(project),
    };
    if (!row.isOpen) return [row];
    const rest = rows.slice(ROWS_PER_PROJECT).flatMap(sessionsIn);
    if (rest.length === 0 || grouping?.showsAll(project, rest)) return [row, ...rows.flatMap(unfolded)];
    const more: MoreRow = { kind: "more", id: `${id}/more`, project, depth: 1 };
    return [row, ...rows.slice(0, ROWS_PER_PROJECT).flatMap(unfolded), more];
  };

  return [...groups].flatMap(([group, entries]): ListRow[] => {
    const rows = group === "projects" ? [...inProjects].flatMap(projectRows) : entries.flatMap(unfolded);
    return rows.length > 0 ? [{ kind: "heading", id: `heading/${group}`, group }, ...rows] : [];
  });
}
