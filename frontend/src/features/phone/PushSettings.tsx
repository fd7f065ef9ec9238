import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { FormError } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { showToast } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { permission } from "~/lib/notify";
import { useStore } from "~/lib/store";
import { pushQuery, setShowsText, turnPushOff, turnPushOn } from "./push";

/** Why this browser cannot take pushed notifications, if it cannot. */
function usePushObstacle(): "insecure" | "notInstalled" | "unsupported" | "denied" | undefined {
  const isDenied = useStore(permission) === "denied";
  if (!isSecureContext) return "insecure";
  if ("PushManager" in window && "Notification" in window && "serviceWorker" in navigator) {
    return isDenied ? "denied" : undefined;
  }
  // An iPad calls itself a Macintosh.
  const isIos = /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 0;
  return isIos && !matchMedia("(display-mode: standalone)").matches ? "notInstalled" : "unsupported";
}

export function PushSettings(): ReactNode {
  const { t } = useTranslation();
  const obstacle = usePushObstacle();
  const { mutate, isPending, error } = useMutation({
    mutationFn: (action: () => Promise<void>) => action(),
    onSettled: () => refresh(pushQuery.queryKey),
  });

  const sendTest = async (): Promise<void> => {
    await call(api.POST("/api/me/push/test"));
    showToast({ title: t("push.sent"), detail: t("push.sentDetail") }, 8000);
  };

  return (
    <section aria-label={t("push.title")}>
      <SectionHeader title={t("push.title")} subtitle={t("push.lead")} />
      <Card padding="none">
        <QueryState query={useQuery(pushQuery)}>
          {({ isOn, showsText }) => (
            <>
              <SettingsRow
                label={t("push.device")}
                description={obstacle ? t(`push.obstacles.${obstacle}`) : t(isOn ? "push.on" : "push.off")}
              >
                {isOn && (
                  <Button disabled={isPending} onClick={() => mutate(sendTest)}>
                    {t("push.test")}
                  </Button>
                )}
                {(isOn || !obstacle) && (
                  <Button
                    ignoreDoubleClick
                    disabled={isPending}
                    onClick={() => mutate(isOn ? turnPushOff : turnPushOn)}
                  >
                    {t(isOn ? "push.turnOff" : "push.turnOn")}
                  </Button>
                )}
              </SettingsRow>
              {isOn && (
                <SettingsRow label={t("push.showsText")} description={t("push.showsTextDetail")}>
                  {(labelling) => (
                    <input
                      {...labelling}
                      type="checkbox"
                      className="size-5 accent-accent"
                      checked={showsText}
                      onChange={() => mutate(() => setShowsText(!showsText))}
                    />
                  )}
                </SettingsRow>
              )}
            </>
          )}
        </QueryState>
      </Card>
      <div className="mt-2 empty:hidden">
        <FormError>{error?.message}</FormError>
      </div>
    </section>
  );
}
