// Doing the same to many chats, with a way back.

import i18next from "i18next";
import { offerUndo, reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { createStore } from "~/lib/store";
import type { Session } from "./queries";

type BulkAction = Schemas["SessionsAction"];

const MAX_PER_REQUEST = 1000;

/** The keys that this window is about to mark as unread. An open chat must not mark itself as read again. */
export const markedUnread = createStore<string[]>([]);

export async function changeSessions(sessions: Session[], action: BulkAction, tag?: string): Promise<void> {
  const keys = sessions.map(({ key }) => key);
  if (action === "mark_unread") markedUnread.set(keys);
  for (let start = 0; start < keys.length; start += MAX_PER_REQUEST) {
    const sessionKeys = keys.slice(start, start + MAX_PER_REQUEST);
    await call(api.POST("/api/sessions/bulk", { body: { sessionKeys, action, tag } }));
  }
}

export function reportUnchanged(error: Error): void {
  reportFailure(i18next.t("selection.failed"), error);
}

const REVERSIBLE = {
  pin: { undo: "unpin", changes: ({ pinned }) => !pinned },
  unpin: { undo: "pin", changes: ({ pinned }) => pinned },
  archive: { undo: "unarchive", changes: ({ archived }) => !archived },
  unarchive: { undo: "archive", changes: ({ archived }) => archived },
  mark_read: { undo: "mark_unread", changes: ({ unreadSince }) => unreadSince !== null },
  mark_unread: { undo: "mark_read", changes: ({ unreadSince }) => unreadSince === null },
  delete: { undo: "restore", changes: () => true },
} satisfies Partial<Record<BulkAction, { undo: BulkAction; changes: (session: Session) => boolean }>>;

export type ReversibleAction = keyof typeof REVERSIBLE;

export function changedBy(action: ReversibleAction, sessions: Session[]): Session[] {
  return sessions.filter(REVERSIBLE[action].changes);
}

/** Undo touches only the chats that the action changed. */
export async function changeWithUndo(sessions: Session[], action: ReversibleAction): Promise<void> {
  const changed = changedBy(action, sessions);
  await changeSessions(changed, action);
  offerUndo(i18next.t(`selection.done.${action}`, { count: changed.length }), () => {
    changeSessions(changed, REVERSIBLE[action].undo).catch(reportUnchanged);
  });
}
