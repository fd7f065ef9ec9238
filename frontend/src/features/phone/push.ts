// Web Push for this device. It is on when the browser has a subscription and the server has it for this login.

import { queryOptions, useQuery } from "@tanstack/react-query";
import i18next from "i18next";
import { useEffect } from "react";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { askPermission, isPushOn, permission } from "~/lib/notify";
import { findPushSubscription, registerNotifier } from "~/lib/serviceWorker";

const OFF = { isOn: false, showsText: false };

export const pushQuery = queryOptions({
  queryKey: ["me", "push"],
  queryFn: async () => {
    if (!(await findPushSubscription())) return OFF;
    const { subscribed, showsText } = await call(api.GET("/api/me/push"));
    return { isOn: subscribed, showsText };
  },
  meta: refetchOn("push.", "login."),
  // The browser ends a subscription when its permission is taken away.
  refetchOnWindowFocus: "always",
});

/** Keeps this window's own notifications off for as long as pushed ones arrive. */
export function useTrackPush(): void {
  const isOn = useQuery(pushQuery).data?.isOn ?? false;
  useEffect(() => isPushOn.set(isOn), [isOn]);
}

function decodeKey(base64Url: string): Uint8Array<ArrayBuffer> {
  const bytes = atob(base64Url.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
}

async function saveSubscription(subscription: PushSubscription, showsText: boolean): Promise<void> {
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  await call(api.PUT("/api/me/push", { body: { endpoint: subscription.endpoint, keys: { p256dh, auth }, showsText } }));
}

export async function turnPushOn(): Promise<void> {
  // Safari asks only as the direct result of a tap, so nothing is awaited before this.
  await askPermission();
  if (permission.get() !== "granted") throw new Error(i18next.t("push.notAllowed"));
  const { publicKey } = await call(api.GET("/api/me/push"));
  const { pushManager } = await registerNotifier();
  // An earlier subscription may be for another key, or may still be held by an earlier login.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: decodeKey(publicKey) })
    .catch((error: Error) => {
      throw new Error(i18next.t("push.noService", { reason: error.message }));
    });
  await saveSubscription(subscription, false);
}

export async function turnPushOff(): Promise<void> {
  await call(api.DELETE("/api/me/push"));
  await (await findPushSubscription())?.unsubscribe();
}

export async function setShowsText(showsText: boolean): Promise<void> {
  const subscription = await findPushSubscription();
  if (subscription) await saveSubscription(subscription, showsText);
}
