// The page's side of `notifier.js`, the service worker that shows notifications.

import { studioUrl } from "./api/client";

const hasServiceWorkers = "serviceWorker" in navigator;

export async function registerNotifier(): Promise<ServiceWorkerRegistration> {
  await navigator.serviceWorker.register(studioUrl("notifier.js"));
  return navigator.serviceWorker.ready;
}

/** Undefined until it has been registered. Under a base path, another app's worker may cover this page. */
export async function findNotifier(): Promise<ServiceWorkerRegistration | undefined> {
  const found = hasServiceWorkers ? await navigator.serviceWorker.getRegistration().catch(console.warn) : undefined;
  return found && found.scope === studioUrl(".") ? found : undefined;
}

export async function findPushSubscription(): Promise<PushSubscription | undefined> {
  return (await (await findNotifier())?.pushManager?.getSubscription()) ?? undefined;
}

/** Without a tag, it closes all of them. */
export async function closeWorkerNotifications(tag?: string): Promise<void> {
  for (const notification of (await (await findNotifier())?.getNotifications({ tag })) ?? []) notification.close();
}

/** Calls `open` with the path of each notification that is tapped while this window is open. */
export function onNotificationTap(open: (path: string) => void): void {
  if (!hasServiceWorkers) return;
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<{ open?: string }>) => {
    if (data.open) open(data.open);
  };
}
