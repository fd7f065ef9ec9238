import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { askPermission, permission } from "~/lib/notify";
import { usePreferences } from "~/lib/preferences";
import { useStore } from "~/lib/store";
import { Button } from "./Button";

/** What still stands between the user and the notifications that they want. */
export function NotificationPermission(): ReactNode {
  const [{ t }, state, { notificationsEnabled }] = [useTranslation(), useStore(permission), usePreferences()];
  if (state === "granted" || !notificationsEnabled) return null;
  if (state === "default") return <Button onClick={askPermission}>{t("notifications.allow")}</Button>;
  return <span className="text-muted text-xs">{t(`notifications.${state}`)}</span>;
}
