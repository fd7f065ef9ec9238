import { useQuery } from "@tanstack/react-query";
import { useRouter } from "@tanstack/react-router";
import i18next from "i18next";
import { useEffect, useRef } from "react";
import { closeNotification, notify } from "~/lib/notify";
import { workAddress, workName } from "~/lib/workAddress";
import { itemLabel } from "./itemText";
import { type InboxItem, inboxQuery } from "./queries";

function deservesNotification({ kind, work, sessionKey }: InboxItem): boolean {
  if (kind === "approval" || kind === "question") {
    return !(document.hasFocus() && location.pathname.endsWith(`chat/${sessionKey}`));
  }
  // A job may succeed every minute.
  return !document.hasFocus() && !(kind === "result" && work?.kind === "job");
}

function textOf(item: InboxItem): [title: string, body: string] {
  if (item.approval) return [i18next.t("approvals.title"), item.title];
  if (item.question) {
    return [i18next.t(`questions.titles.${item.question.cause === "agent" ? "agent" : "studio"}`), item.title];
  }
  return [`${itemLabel(item)} · ${workName({ name: item.title })}`, item.error ?? ""];
}

/** Notifies of each new item, and takes the notification back once the item is settled, on whatever device. */
export function useInboxNotifications(): void {
  const router = useRouter();
  const items = useQuery(inboxQuery).data?.items;
  const seen = useRef<{ ids: string[]; position: number }>(undefined);

  useEffect(() => {
    if (!items) return;
    const before = seen.current;
    const ids = items.map(({ id }) => id);
    seen.current = { ids, position: Math.max(before?.position ?? 0, ...items.map(({ position }) => position)) };
    if (!before) return;

    for (const id of before.ids) if (!ids.includes(id)) closeNotification(id);
    // An item that is restored, or that follows one that was settled, is older than the newest seen.
    for (const item of items.filter((item) => item.position > before.position && deservesNotification(item))) {
      const address = item.work ? workAddress(item.work, item) : { to: "/inbox", search: {} };
      const present = { ...address, search: { ...address.search, at: undefined } };
      const path = router.buildLocation(present).publicHref;
      notify(...textOf(item), item.id, path, () => void router.navigate(present));
    }
  }, [items, router]);
}
