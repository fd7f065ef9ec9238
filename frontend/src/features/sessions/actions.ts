// What a user can do to a session: change, delete, erase, summarise and export it.

import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import { reportRemoval } from "~/components/domain/reportRemoval";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas, studioUrl } from "~/lib/api/client";
import { queryClient, refresh } from "~/lib/api/queries";
import { download } from "~/lib/download";
import { asMode } from "~/lib/modes";
import { type Session, sessionQuery, sessionsQuery } from "./queries";

/**
 * Applies an edit to the cache at once, and rolls it back if the server refuses. `edit` returns undefined to remove the
 * session.
 */
function useOptimisticEdit<T>(
  key: string,
  send: (value: T) => Promise<unknown>,
  edit: (session: Session, value: T) => Session | undefined,
  failure: string,
): UseMutationResult<unknown, Error, T> {
  const list = sessionsQuery().queryKey;
  const one = sessionQuery(key).queryKey;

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

type Changes = { label?: string; mode?: string } & Partial<
  Pick<Session, "model" | "backendOverride" | "agentId" | "roomAgentIds" | "agentMode" | "pinned" | "archived">
>;

export function useChangeSession(key: string): UseMutationResult<unknown, Error, Changes> {
  return useOptimisticEdit(
    key,
    (fields) => call(api.PATCH("/api/sessions", { body: { sessionKey: key, ...fields } })),
    (session, { label, mode, ...fields }) => ({
      ...session,
      ...fields,
      // `confinement` waits for the server, which alone knows what holds.
      chosenMode: mode === undefined ? session.chosenMode : asMode(mode),
      title: label?.trim() || session.title,
    }),
    i18next.t("errors.changeSession"),
  );
}

export type Erasure = Schemas["ErasureOptions"];

export function eraseSession(key: string, body: Erasure): Promise<void> {
  return call(api.POST("/api/sessions/{key}/erase", { params: { path: { key } }, body })).then(reportRemoval);
}

/** Deletes a session. If the mutation is given erasure options, it erases the content too. */
export function useDeleteSession(key: string): UseMutationResult<unknown, Error, Erasure | undefined> {
  const send = (erasure: Erasure | undefined): Promise<unknown> =>
    erasure
      ? eraseSession(key, erasure)
      : call(api.DELETE("/api/sessions", { params: { query: { sessionKey: key } } }));
  return useOptimisticEdit(key, send, () => undefined, i18next.t("errors.deleteSession"));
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
  download("", studioUrl(`api/sessions/${key}/export?format=${format}`));
}
