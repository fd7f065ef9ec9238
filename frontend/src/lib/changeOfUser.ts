// When a person signs out, or another signs in, nothing of theirs stays in the browser. What is stored is deleted, and
// every window loads again, which empties its memory.

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { studioUrl } from "./api/client";
import { deleteDraftFiles, forgetDraftsInMemory } from "./drafts";
import { closeAllNotifications } from "./notify";
import { loginQuery, usePerson } from "./people";
import { setPreferences } from "./preferences";
import { findPushSubscription } from "./serviceWorker";
import { loadLocal, localNames, saveLocal, watchLocal } from "./storage";
import { createStore, useStore } from "./store";

const STORED_USER = "user";
const NOBODY = "-";
/** These say how Studio looks in this browser, and nothing about a person. */
const KEPT_NAMES = [STORED_USER, "theme", "accent", "language", "preferences", "diffLayout", "cardView", "steps-view"];

const isLeaving = createStore(false);
/** Whose data this window has in its memory. */
let windowUser: string | undefined;

/** Whose data the browser has stored. What was stored before there were accounts is the first owner's. */
function storedUser(): string | undefined {
  return loadLocal(STORED_USER) ?? (localNames().length > 0 ? "owner" : undefined);
}

async function deleteStoredData(): Promise<void> {
  for (const name of localNames()) if (!KEPT_NAMES.includes(name)) saveLocal(name, "");
  setPreferences({ displayName: "", avatarDataUrl: "" });
  await Promise.allSettled([
    deleteDraftFiles(),
    closeAllNotifications(),
    findPushSubscription().then((subscription) => subscription?.unsubscribe()),
    navigator.clearAppBadge?.(),
  ]);
}

/** Without `user`, another window has seen to the storage, and only this window's memory is left. */
async function changeUser(user?: string): Promise<void> {
  if (isLeaving.get()) return;
  isLeaving.set(true);
  // The screens close first, so that none of them stores anything afterwards or asks whether to leave.
  await new Promise((resolve) => setTimeout(resolve));
  forgetDraftsInMemory();
  if (user && storedUser() !== user) {
    await deleteStoredData();
    saveLocal(STORED_USER, user);
  }
  // The address is the former person's too, unless this window was opened for the new one.
  if (windowUser) location.replace(studioUrl("."));
  else location.reload();
}

export function forgetUser(): Promise<void> {
  return changeUser(NOBODY);
}

watchLocal(STORED_USER, () => {
  const user = loadLocal(STORED_USER);
  if (windowUser && user && user !== windowUser) void changeUser();
});

/** True while the window must show nothing, because it is about to load again for someone else. */
export function useIsChangingUser(): boolean {
  const { id } = usePerson();
  const user = useQuery(loginQuery).data?.authenticated ? id : undefined;
  const holdsAnothers = !!user && [windowUser, storedUser()].some((held) => held && held !== NOBODY && held !== user);

  useEffect(() => {
    if (!user) return;
    if (holdsAnothers) return void changeUser(user);
    windowUser = user;
    saveLocal(STORED_USER, user);
  }, [user, holdsAnothers]);

  return useStore(isLeaving) || holdsAnothers;
}
