import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { RestartButton } from "~/components/domain/Restart";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { CopyButton } from "~/components/ui/CopyButton";
import { FormError } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { supervisionQuery } from "./queries";

const INSTALL_COMMAND = "hermes-studio plugin install";
const TONES = {
  ready: "complete",
  needs_restart: "warning",
  outdated: "warning",
} as const;

/** Whether Hermes has Studio's plugin, with the button that installs it. */
export function Supervision({ backend }: { backend?: string }): ReactNode {
  const { t } = useTranslation();
  const [removing, setRemoving] = useState(false);
  const install = useMutation({
    mutationFn: () => call(api.POST("/api/supervision/plugin")),
    onSuccess: () => refresh(supervisionQuery(backend).queryKey),
  });

  return (
    <Card role="group" aria-label={t("supervision.title")}>
      <QueryState query={useQuery(supervisionQuery(backend))}>
        {(state) => {
          const tone = Object.entries(TONES).find(([installed]) => installed === state)?.[1];

          return (
            <div className="grid grid-cols-1 gap-2">
              <div className="flex flex-wrap items-center gap-2">
                <h3 className="font-medium">{t("supervision.title")}</h3>
                <StatusBadge tone={tone ?? "idle"}>{t(`supervision.states.${state}`)}</StatusBadge>
                <span className="flex-1" />
                <AdminsOnly>
                  {(state === "not_installed" || state === "outdated") && (
                    <Button disabled={install.isPending} onClick={() => install.mutate()}>
                      {t(state === "outdated" ? "supervision.upgrade" : "supervision.install")}
                    </Button>
                  )}
                  {state === "needs_restart" && <RestartButton />}
                  {tone && (
                    <Button variant="quiet" onClick={() => setRemoving(true)}>
                      {t("common.remove")}
                    </Button>
                  )}
                </AdminsOnly>
              </div>
              <p className="text-muted">{t(`supervision.details.${state}`)}</p>
              {state === "remote" && (
                <div className="flex items-center justify-between gap-2 rounded-lg border bg-bg pl-3">
                  <code className="wrap-anywhere">{INSTALL_COMMAND}</code>
                  <CopyButton text={INSTALL_COMMAND} label={t("supervision.copyCommand")} />
                </div>
              )}
              <FormError>{install.error?.message}</FormError>
            </div>
          );
        }}
      </QueryState>
      {removing && (
        <ConfirmDialog
          label={t("supervision.remove")}
          action={t("common.remove")}
          effect={t("supervision.removeEffect")}
          run={() => call(api.DELETE("/api/supervision/plugin"))}
          onClose={() => setRemoving(false)}
        />
      )}
    </Card>
  );
}
