// Notifications from the browser, for what happens while the user is elsewhere.

import { studioUrl } from "~/lib/api/client";
import { preferences } from "./preferences";
import { closeWorkerNotifications, registerNotifier } from "./serviceWorker";
import { createStore } from "./store";

/** Browsers offer them only on localhost and over HTTPS. */
export const permission = createStore<NotificationPermission | "unavailable">(
  "Notification" in window && isSecureContext ? Notification.permission : "unavailable",
);

export async function askPermission(): Promise<void> {
  permission.set(await Notification.requestPermission());
}

/** The server then notifies this device, and an open window would only say the same again. */
export const isPushOn = createStore(false);

const shown = new Map<string, Notification>();

export function closeNotification(tag: string): void {
  shown.get(tag)?.close();
  shown.delete(tag);
  closeWorkerNotifications(tag).catch(console.warn);
}

export function closeAllNotifications(): Promise<void> {
  for (const notification of shown.values()) notification.close();
  return closeWorkerNotifications();
}

/** If several windows send the same `tag`, the browser shows one notification. */
export function notify(title: string, body: string, tag: string, path: string, open: () => void): void {
  const isAllowed = permission.get() !== "unavailable" && Notification.permission === "granted";
  if (!isAllowed || isPushOn.get() || !preferences.get().notificationsEnabled) return;
  const options = { body: body.slice(0, 300), tag, icon: studioUrl("icon-192.png"), data: studioUrl(path) };
  try {
    const notification = new Notification(title, options);
    shown.set(tag, notification);
    notification.onclose = () => shown.delete(tag);
    notification.onclick = () => {
      focus();
      open();
    };
  } catch {
    registerNotifier()
      .then((ready) => ready.showNotification(title, options))
      .catch(console.warn);
  }
}
