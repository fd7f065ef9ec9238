import { useSearch } from "@tanstack/react-router";
import { useEffect, useEffectEvent, useState } from "react";
import { refresh } from "~/lib/api/queries";
import { type InboxItem, inboxQuery } from "./queries";
import { type Cursor, elementOf } from "./useCursor";

/** Shows and focuses the item that the address names, as a notification's does. Returns true if it was already gone. */
export function useSoughtItem(items: InboxItem[], cursor: Cursor): boolean {
  const { item: id } = useSearch({ strict: false });
  const [refreshedFor, setRefreshedFor] = useState<string>();
  const [shown, setShown] = useState<string>();
  const isListed = items.some((item) => item.id === id);

  // A phone that has just woken has the list from before the notification.
  useEffect(() => {
    if (id) void refresh(inboxQuery.queryKey).then(() => setRefreshedFor(id));
  }, [id]);

  const show = useEffectEvent((id: string): void => {
    setShown(id);
    cursor.moveTo(id);
    elementOf(id)?.focus({ preventScroll: true });
    elementOf(id)?.scrollIntoView({ block: "start" });
  });
  const isReady = !!id && refreshedFor === id;
  useEffect(() => {
    if (isReady && isListed) show(id);
  }, [id, isReady, isListed]);

  return isReady && !isListed && shown !== id;
}
