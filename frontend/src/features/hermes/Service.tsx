import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Card } from "~/components/Card";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { FormError } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { SectionHeader } from "~/components/SectionHeader";
import { SettingsRow } from "~/components/SettingsRow";
import { api, call } from "~/lib/api";
import { following } from "~/lib/queries";

type Action = "install" | "uninstall" | "start" | "stop" | "enable" | "disable";

const control = (action: Action): Promise<unknown> => call(api.POST("/api/systemd-control", { body: { action } }));

export function Service(): ReactNode {
  const [{ t }, [stopping, setStopping], act] = [
    useTranslation(),
    useState(false),
    useMutation({ mutationFn: control }),
  ];
  const query = useQuery({
    queryKey: ["service"],
    queryFn: () => call(api.GET("/api/systemd-status")),
    refetchInterval: 10_000,
    meta: following("service."),
  });
  const row = (name: "installed" | "enabled" | "active", isOn: boolean, action: Action): ReactNode => (
    <SettingsRow label={t(`service.${name}`)} description={t(isOn ? "service.yes" : "service.no")}>
      <Button disabled={act.isPending} onClick={() => (action === "stop" ? setStopping(true) : act.mutate(action))}>
        {t(`service.actions.${action}`)}
      </Button>
    </SettingsRow>
  );
  return (
    <section>
      <SectionHeader title={t("service.title")} subtitle={t("service.about")} />
      <Card padding="none">
        <Loaded query={query}>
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
        </Loaded>
      </Card>
      <FormError>{act.error?.message}</FormError>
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
