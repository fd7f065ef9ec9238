import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Notice } from "~/components/Notice";
import { isLive } from "~/lib/live";
import { useStore } from "~/lib/store";
import { connectionQuery, useReconnect } from "./queries";

/** Says so when a message could not be answered just now. */
export function ConnectionNotice(): ReactNode {
  const { t } = useTranslation();
  const [status, reconnect, navigate] = [useQuery(connectionQuery).data, useReconnect(), useNavigate()];
  if (!useStore(isLive))
    return <Notice tone="info" title={t("connection.offline")} detail={t("connection.offlineDetail")} />;
  if (!status || (status.chatReady && status.modelConfigured)) return null;

  const actions = (
    <>
      <Button onClick={() => navigate({ to: "/settings" })}>{t("screens.settings")}</Button>
      <Button onClick={() => reconnect.mutate()} disabled={reconnect.isPending}>
        {t("connection.retry")}
      </Button>
    </>
  );
  const title = status.cause ? t(`causes.${status.cause}`) : t("connection.noModel");
  return <Notice tone="error" title={title} detail={status.detail} actions={actions} />;
}
