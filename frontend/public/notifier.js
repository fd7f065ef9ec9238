// The service worker that shows notifications: pushed ones, and on a phone those of an open tab too. It handles no
// request, so nothing is ever stale.

/** Someone who is looking at Studio sees these there. */
const SHOWN_IN_STUDIO = ["finished", "failed", "budget"];
const NEEDS_ANSWER = ["approval", "question"];

async function studioWindows() {
  const windows = await clients.matchAll({ type: "window", includeUncontrolled: true });
  return windows.filter(({ url }) => url.startsWith(registration.scope));
}

/** Safari ends a subscription whose messages show nothing. */
async function mustShowEveryMessage() {
  const subscription = await registration.pushManager.getSubscription().catch(() => null);
  return !!subscription && new URL(subscription.endpoint).hostname.endsWith(".push.apple.com");
}

async function receive({ kind, tag, title, body, url }) {
  const isWatching = (await studioWindows()).some(({ focused }) => focused);
  const isWanted = kind !== "clear" && !(isWatching && SHOWN_IN_STUDIO.includes(kind));
  if (isWanted || (await mustShowEveryMessage())) {
    await registration.showNotification(title, {
      body,
      tag,
      icon: new URL("icon-192.png", registration.scope).href,
      data: new URL(url, registration.scope).href,
      silent: !isWanted,
      // A chat's next reply has the tag of its last.
      renotify: isWanted,
      requireInteraction: NEEDS_ANSWER.includes(kind),
    });
  }
  if (!isWanted) for (const notification of await registration.getNotifications({ tag })) notification.close();
}

/** An open window goes there without loading again, so what was typed in it stays. */
async function openInStudio(address) {
  const [latest] = await studioWindows();
  if (!latest) return clients.openWindow(address);
  const { pathname, search } = new URL(address);
  latest.postMessage({ open: pathname + search });
  return latest.focus();
}

addEventListener("install", () => skipWaiting());

addEventListener("push", (push) => push.waitUntil(receive(push.data.json())));

addEventListener("notificationclick", (click) => {
  click.notification.close();
  click.waitUntil(openInStudio(click.notification.data));
});
