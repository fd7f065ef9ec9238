import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { api, call } from "~/lib/api/client";
import { refreshFor } from "~/lib/api/queries";
import { ConfirmDialog } from "./ConfirmDialog";
import { AdminsOnly } from "./RoleGates";

export function RestartButton({ onDone }: { onDone?: () => void }): ReactNode {
  const { t } = useTranslation();
  const [asking, setAsking] = useState(false);

  const restart = async (): Promise<void> => {
    await call(api.POST("/api/restart-hermes"));
    refreshFor();
    onDone?.();
  };

  return (
    <AdminsOnly>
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
    </AdminsOnly>
  );
}

/** Offers a restart after a change that the gateway reads only at start-up. */
export function RestartNotice({ title, onDone }: { title: string; onDone?: () => void }): ReactNode {
  return <Notice tone="info" title={title} actions={<RestartButton onDone={onDone} />} />;
}
