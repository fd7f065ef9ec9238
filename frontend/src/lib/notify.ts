// Notifications from the browser, for what happens while the user is elsewhere.

import { address } from "./api";
import { preferences } from "./preferences";
import { createStore } from "./store";

/** Browsers offer them only on localhost and over HTTPS. */
export const permission = createStore<NotificationPermission | "unavailable">(
  "Notification" in window && isSecureContext ? Notification.permission : "unavailable",
);

export async function askPermission(): Promise<void> {
  permission.set(await Notification.requestPermission());
}

/** Windows that send the same `tag` make one notification. */
export function notify(title: string, body: string, tag: string, path: string, open: () => void): void {
  if (
    permission.get() === "unavailable" ||
    Notification.permission !== "granted" ||
    !preferences.get().notificationsEnabled
  )
    return;
  const options = { body: body.slice(0, 300), tag, icon: address("icon-192.png"), data: address(path) };
  try {
    new Notification(title, options).onclick = () => {
      focus();
      open();
    };
  } catch {
    const worker = navigator.serviceWorker.register(address("notifier.js")).then(() => navigator.serviceWorker.ready);
    worker.then((ready) => ready.showNotification(title, options)).catch(console.warn);
  }
}
