import { RefreshIcon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { FormError, TextField } from "~/components/ui/Fields";
import { PageForm } from "~/components/ui/PageForm";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { MODE_TONES } from "./ConnectionState";
import { backendsQuery, connectionQuery, settingsQuery, useReconnect } from "./queries";

type Name = keyof Schemas["SettingsFields"];

function Setting({ name, source, saved }: { name: Name; source: Schemas["Source"]; saved: string }): ReactNode {
  const { t } = useTranslation();
  const [typed, setTyped] = useState<string>();

  const save = useMutation({
    mutationFn: (value: string) => call(api.PATCH("/api/settings", { body: { [name]: value } })),
    onSuccess: async () => {
      await Promise.all([
        refresh(settingsQuery.queryKey),
        refresh(connectionQuery.queryKey),
        refresh(backendsQuery.queryKey),
      ]);
      setTyped(undefined);
    },
  });

  const commit = (): void => {
    if (typed !== undefined && typed !== saved && !save.isPending) save.mutate(typed);
  };

  const description = (
    <>
      {source === "environment" ? t("connection.fromEnvironment") : t(`connection.fields.${name}.detail`)}
      <FormError>{save.error?.message}</FormError>
    </>
  );

  return (
    <SettingsRow label={t(`connection.fields.${name}.label`)} description={description}>
      {(labelling) =>
        source !== "environment" && (
          <PageForm className="flex w-full gap-2 sm:w-md" onSubmit={commit} hasFailed={save.isError}>
            <TextField
              {...labelling}
              className="flex-1 font-mono"
              type={name === "hermesUrl" ? "text" : "password"}
              autoComplete={name === "hermesUrl" ? "url" : "new-password"}
              spellCheck={false}
              placeholder={source === "saved" ? t("connection.saved") : t("connection.unset")}
              onBlur={commit}
              value={typed ?? saved}
              onChange={(event) => setTyped(event.target.value)}
            />
            {source === "saved" && <Button onClick={() => save.mutate("")}>{t("common.remove")}</Button>}
          </PageForm>
        )
      }
    </SettingsRow>
  );
}

export function ConnectionSettings({ settings }: { settings: Schemas["Settings"] }): ReactNode {
  const { t } = useTranslation();
  const connection = useQuery(connectionQuery);
  const reconnect = useReconnect();

  const check = (
    <Button icon={RefreshIcon} onClick={() => reconnect.mutate()} disabled={reconnect.isPending}>
      {t("connection.check")}
    </Button>
  );

  const state = (
    <QueryState query={connection}>
      {(status) => (
        <div className="wrap-anywhere grid gap-2 p-4">
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
            <StatusBadge tone={MODE_TONES[status.chatMode]}>{t(`connection.modes.${status.chatMode}`)}</StatusBadge>
            <span className="font-mono text-xs">{status.hermesUrl}</span>
            {status.hermesVersion && <span className="font-mono text-muted text-xs">{status.hermesVersion}</span>}
          </div>
          <p className="text-muted">
            {status.chatMode === "disconnected" || !status.modelConfigured
              ? status.detail
              : t(`connection.ready.${status.chatMode}`)}
          </p>
          {status.warnings.map((warning) => (
            <p key={warning} className="text-warning">
              {warning}
            </p>
          ))}
        </div>
      )}
    </QueryState>
  );

  return (
    <section>
      <SectionHeader title={t("connection.title")} subtitle={t("connection.lead")} action={check} />
      <Card padding="none" header={state}>
        <Setting name="hermesUrl" source={settings.sources.hermesUrl} saved={settings.hermesUrl ?? ""} />
        <Setting name="hermesToken" source={settings.sources.hermesToken} saved="" />
        {settings.sources.hermesToken !== "environment" && (
          <Setting name="hermesApiKey" source={settings.sources.hermesApiKey} saved="" />
        )}
      </Card>
    </section>
  );
}
