import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import i18next from "i18next";
import { refineStatus, type StatusLabel } from "~/components/domain/statusLabel";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import type { operations } from "~/lib/api/schema.gen";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Session = Schemas["Session"];

const changes = refetchOn("session.", "run.", "approval.", "question.");

export const LAST_SESSION = "last-session";

export function sessionsQuery(at?: AsOf) {
  return infiniteQueryOptions({
    queryKey: ["sessions", at],
    queryFn: async ({ pageParam: before }) => {
      const list = (pinned: boolean, limit: number) =>
        call(api.GET("/api/sessions", { params: { query: { before, pinned, limit, at: at?.toString() } } }));
      const [pinned, rest] = await Promise.all([before ? undefined : list(true, 1000), list(false, 100)]);
      return { ...rest, sessions: [...(pinned?.sessions ?? []), ...rest.sessions] };
    },
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.nextBefore,
    select: (data) => data.pages.flatMap((page) => page.sessions),
    meta: changes,
    ...asOfOptions(at),
  });
}

export function projectSessionsQuery(projectId: string, at?: AsOf) {
  return infiniteQueryOptions({
    queryKey: ["project sessions", projectId, at],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/sessions", { params: { query: { projectId, before, at: at?.toString() } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextBefore }) => nextBefore ?? undefined,
    select: ({ pages }) => pages.flatMap(({ sessions }) => sessions),
    meta: changes,
    ...asOfOptions(at),
  });
}

export function urgentSessionsQuery(at?: AsOf) {
  const query = { needsYou: true, limit: 1000, at: at?.toString() };
  return queryOptions({
    queryKey: ["urgent sessions", at],
    queryFn: async () => (await call(api.GET("/api/sessions", { params: { query } }))).sessions,
    meta: changes,
    ...asOfOptions(at),
  });
}

export const SESSION_KINDS = ["unread", "failed", "pinned", "archived", "imported"] as const;
export type SessionKind = (typeof SESSION_KINDS)[number];

type HistoryFilter = NonNullable<operations["browse_sessions"]["parameters"]["query"]>;

/** All the chats that fit a filter, with the archived ones. */
export function historyQuery(filter: HistoryFilter) {
  const limit = 100;
  return infiniteQueryOptions({
    queryKey: ["archive", filter],
    queryFn: ({ pageParam: offset }) =>
      call(api.GET("/api/session-history", { params: { query: { ...filter, offset, limit } } })),
    initialPageParam: 0,
    getNextPageParam: ({ total }, _, offset) => (offset + limit < total ? offset + limit : undefined),
    gcTime: 0,
    meta: changes,
  });
}

export const tagsQuery = queryOptions({
  queryKey: ["session tags"],
  queryFn: async () => (await call(api.GET("/api/session-tags"))).tags,
  meta: refetchOn("session.tagged", "session.deleted", "session.undeleted"),
});

/** The chats in large pages, for finding one by its title. */
export function sessionsToFindQuery(archived: boolean) {
  return infiniteQueryOptions({
    queryKey: ["sessions to find", archived],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/sessions", { params: { query: { archived, before, limit: 1000 } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextBefore }) => nextBefore ?? undefined,
    select: ({ pages }) => pages.flatMap(({ sessions }) => sessions),
    gcTime: 0,
  });
}

export function sessionQuery(key: string, at?: AsOf) {
  return queryOptions({
    queryKey: ["session", key, at],
    queryFn: (): Promise<Session> =>
      call(api.GET("/api/sessions/{key}/status", { params: { path: { key }, query: { at: at?.toString() } } })),
    meta: {
      // Its agent's mode is part of what holds for it.
      follows: (event) => event.type.startsWith("agent.") || (event.sessionKey === key && changes.follows(event)),
    },
    ...asOfOptions(at),
  });
}

/** A session's display title. For compatibility with 1.20, the API gives an untitled session its key as the title. */
export function titleOf(session: Session): string {
  // A mission's sessions have slugs as titles, because scripts rely on them. Show a readable form instead.
  const slug = session.missionId ? /^(worker|conductor)-(.*)/.exec(session.title) : null;
  const [, part, about] = slug ?? [];
  if (about) {
    return i18next.t(part === "worker" ? "sessions.worker" : "sessions.mission", { about: about.replaceAll("-", " ") });
  }
  return session.title === session.key
    ? i18next.t(session.fork && !session.isVersion ? "forks.untitled" : "sessions.untitled")
    : session.title;
}

export function sessionStatusLabel(session: Session): StatusLabel {
  const { status } = session;
  return refineStatus(session, {
    tone: ({ idle: "idle", active: "active", waiting_for_input: "attention" } as const)[status],
    text: i18next.t(`sessions.states.${status}`),
  });
}
