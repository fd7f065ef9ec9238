import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, call } from "~/lib/api";
import { refreshFor } from "~/lib/queries";
import { Button } from "./Button";
import { ConfirmDialog } from "./ConfirmDialog";
import { Notice } from "./Notice";

export function RestartButton({ onDone }: { onDone?: () => void }): ReactNode {
  const [{ t }, [asking, setAsking]] = [useTranslation(), useState(false)];
  const restart = async (): Promise<void> => {
    await call(api.POST("/api/restart-hermes"));
    refreshFor();
    onDone?.();
  };
  return (
    <>
      <Button onClick={() => setAsking(true)}>{t("gateway.restart")}</Button>
      {asking && (
        <ConfirmDialog
          label={t("gateway.restart")}
          action={t("gateway.restartNow")}
          effect={t("gateway.restartEffect")}
          run={restart}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

/** For a change that the gateway takes in only when it starts. */
export function RestartNotice({ title, onDone }: { title: string; onDone?: () => void }): ReactNode {
  return <Notice tone="info" title={title} actions={<RestartButton onDone={onDone} />} />;
}
