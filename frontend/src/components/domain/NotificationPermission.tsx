import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { askPermission, permission } from "~/lib/notify";
import { usePreferences } from "~/lib/preferences";
import { useStore } from "~/lib/store";

/** Asks for permission to notify, or explains why notifications are blocked. */
export function NotificationPermission(): ReactNode {
  const { t } = useTranslation();
  const state = useStore(permission);
  const { notificationsEnabled } = usePreferences();
  if (state === "granted" || !notificationsEnabled) return null;
  if (state === "default") return <Button onClick={askPermission}>{t("notifications.allow")}</Button>;
  return <span className="text-muted text-xs">{t(`notifications.${state}`)}</span>;
}
