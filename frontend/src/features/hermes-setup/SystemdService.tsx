import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { FormError } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

type Action = "install" | "uninstall" | "start" | "stop" | "enable" | "disable";

const control = (action: Action): Promise<unknown> => call(api.POST("/api/systemd-control", { body: { action } }));

export function SystemdService(): ReactNode {
  const { t } = useTranslation();
  const [stopping, setStopping] = useState(false);
  const runAction = useMutation({ mutationFn: control });

  const query = useQuery({
    queryKey: ["service"],
    queryFn: () => call(api.GET("/api/systemd-status")),
    refetchInterval: 10_000,
    meta: refetchOn("service."),
  });

  const row = (name: "installed" | "enabled" | "active", isOn: boolean, action: Action): ReactNode => (
    <SettingsRow label={t(`service.${name}`)} description={t(isOn ? "service.yes" : "service.no")}>
      <Button
        disabled={runAction.isPending}
        onClick={() => (action === "stop" ? setStopping(true) : runAction.mutate(action))}
      >
        {t(`service.actions.${action}`)}
      </Button>
    </SettingsRow>
  );

  return (
    <section>
      <SectionHeader title={t("service.title")} subtitle={t("service.about")} />
      <Card padding="none">
        <QueryState query={query}>
          {({ available, installed, enabled, active }) =>
            available ? (
              <>
                {row("installed", installed, installed ? "uninstall" : "install")}
                {installed && row("enabled", enabled, enabled ? "disable" : "enable")}
                {installed && row("active", active, active ? "stop" : "start")}
              </>
            ) : (
              <p className="p-4 text-muted">{t("service.unavailable")}</p>
            )
          }
        </QueryState>
      </Card>
      <FormError>{runAction.error?.message}</FormError>
      {stopping && (
        <ConfirmDialog
          label={t("service.title")}
          action={t("service.actions.stop")}
          effect={t("service.stopEffect")}
          run={() => control("stop")}
          onClose={() => setStopping(false)}
        />
      )}
    </section>
  );
}
