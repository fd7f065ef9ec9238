// Dismisses items, and takes the last dismissal back.

import i18next from "i18next";
import { dismissToast, offerUndo, reportFailure } from "~/components/ui/Toasts";
import { api, call, hasStatus } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { type InboxItem, inboxQuery } from "./queries";

let last: { ids: string[]; toast: string } | undefined;

/** An item that has gone meanwhile needs no dismissal. */
export async function dismissQuietly(id: string): Promise<void> {
  await call(api.POST("/api/inbox/{id}/dismiss", { params: { path: { id } } })).catch((error: Error) => {
    if (!hasStatus(error, 404)) throw error;
  });
}

export async function undoDismissal(): Promise<void> {
  if (!last) return;
  const { ids, toast } = last;
  last = undefined;
  dismissToast(toast);
  try {
    for (const id of ids) await call(api.POST("/api/inbox/{id}/restore", { params: { path: { id } } }));
  } catch (error) {
    last ??= { ids, toast };
    reportFailure(i18next.t("inbox.notRestored"), error as Error);
  }
  await refresh(inboxQuery.queryKey);
}

export async function dismiss(items: InboxItem[]): Promise<void> {
  const ids: string[] = [];
  try {
    for (const { id } of items) {
      await dismissQuietly(id);
      ids.push(id);
    }
  } catch (error) {
    reportFailure(i18next.t("inbox.notDismissed"), error as Error);
  }
  if (ids.length === 0) return;

  if (last) dismissToast(last.toast);
  last = { ids, toast: i18next.t("inbox.dismissed", { count: ids.length }) };
  offerUndo(last.toast, undoDismissal);
  await refresh(inboxQuery.queryKey);
}
