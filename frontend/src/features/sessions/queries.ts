import { infiniteQueryOptions, queryOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import { qualified, type Shown } from "~/components/StepBadge";
import { reportFailure, reportRemoval } from "~/components/Toasts";
import { address, api, call, download, type Schemas } from "~/lib/api";
import { type At, whenPast } from "~/lib/moment";
import { following, queryClient, refresh } from "~/lib/queries";

export type Session = Schemas["Session"];

const changes = following("session.", "run.", "approval.");

export const LAST_SESSION = "last-session";

export function sessionsQuery(at?: At) {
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
    ...whenPast(at),
  });
}

export function sessionQuery(key: string, at?: At) {
  return queryOptions({
    queryKey: ["session", key, at],
    queryFn: (): Promise<Session> =>
      call(api.GET("/api/sessions/{key}/status", { params: { path: { key }, query: { at: at?.toString() } } })),
    meta: { follows: (event) => event.sessionKey === key && changes.follows(event) },
    ...whenPast(at),
  });
}

/** 1.20's shape has the key where a session has no title yet. */
export function titleOf(session: Session): string {
  // Scripts know a mission's sessions by slugs.
  const [, part, about] = (session.missionId && /^(worker|conductor)-(.*)/.exec(session.title)) || [];
  if (about)
    return i18next.t(part === "worker" ? "sessions.worker" : "sessions.mission", { about: about.replaceAll("-", " ") });
  return session.title === session.key
    ? i18next.t(session.fork ? "forks.untitled" : "sessions.untitled")
    : session.title;
}

export function stateOf(session: Session): Shown {
  const { status } = session;
  return qualified(session, {
    tone: status === "idle" ? "idle" : "active",
    text: i18next.t(`sessions.states.${status}`),
  });
}

/** Shows an edit at once, and takes it back if the server refuses. `edit` gives nothing to remove the session. */
function useEdit<T>(
  key: string,
  send: (value: T) => Promise<unknown>,
  edit: (session: Session, value: T) => Session | undefined,
  failure: string,
): UseMutationResult<unknown, Error, T> {
  const [list, one] = [sessionsQuery().queryKey, sessionQuery(key).queryKey];
  return useMutation({
    mutationFn: send,
    onMutate: (value) => {
      const before = { list: queryClient.getQueryData(list), one: queryClient.getQueryData(one) };
      const apply = (session: Session): Session | Session[] =>
        session.key === key ? (edit(session, value) ?? []) : session;
      queryClient.setQueryData(
        list,
        (data) =>
          data && { ...data, pages: data.pages.map((page) => ({ ...page, sessions: page.sessions.flatMap(apply) })) },
      );
      queryClient.setQueryData(one, (session) => session && edit(session, value));
      return before;
    },
    onError: (error, _, before) => {
      queryClient.setQueryData(list, before?.list);
      queryClient.setQueryData(one, before?.one);
      reportFailure(failure, error);
    },
    onSettled: () => Promise.all([refresh(list), refresh(one)]),
  });
}

type Changes = { label?: string } & Partial<
  Pick<Session, "model" | "backendOverride" | "agentId" | "pinned" | "archived">
>;

export function useChangeSession(key: string): UseMutationResult<unknown, Error, Changes> {
  return useEdit(
    key,
    (fields) => call(api.PATCH("/api/sessions", { body: { sessionKey: key, ...fields } })),
    (session, { label, ...fields }) => ({
      ...session,
      ...fields,
      title: label?.trim() || session.title,
    }),
    i18next.t("errors.changeSession"),
  );
}

export type Erasure = Schemas["ErasureOptions"];

export function eraseSession(key: string, body: Erasure): Promise<void> {
  return call(api.POST("/api/sessions/{key}/erase", { params: { path: { key } }, body })).then(reportRemoval);
}

/** With an argument, it erases the content too. */
export function useDeleteSession(key: string): UseMutationResult<unknown, Error, Erasure | undefined> {
  const send = (erasure: Erasure | undefined): Promise<unknown> =>
    erasure
      ? eraseSession(key, erasure)
      : call(api.DELETE("/api/sessions", { params: { query: { sessionKey: key } } }));
  return useEdit(key, send, () => undefined, i18next.t("errors.deleteSession"));
}

export function changeSession(sessionKey: string, changes: Changes): void {
  call(api.PATCH("/api/sessions", { body: { sessionKey, ...changes } })).catch((error: Error) =>
    reportFailure(i18next.t("errors.changeSession"), error),
  );
}

export function summarise(key: string, topic: string): void {
  call(api.POST("/api/sessions/{key}/summarise", { params: { path: { key } }, body: { topic } })).catch(
    (error: Error) => reportFailure(i18next.t("errors.summarise"), error),
  );
}

export function exportSession(key: string, format: "markdown" | "json"): void {
  download("", address(`api/sessions/${key}/export?format=${format}`));
}
