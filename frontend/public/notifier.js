// Phones show notifications only through a service worker. It handles no request, so nothing is ever stale.

addEventListener("notificationclick", (click) => {
  click.notification.close();
  click.waitUntil(clients.openWindow(click.notification.data));
});
