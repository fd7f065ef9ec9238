import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Card } from "~/components/Card";
import { FormError, Labelled, Select, TextField } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { PageForm } from "~/components/PageForm";
import { RestartNotice } from "~/components/Restart";
import { SecretRow } from "~/components/SecretRow";
import { SectionHeader } from "~/components/SectionHeader";
import { SettingsRow } from "~/components/SettingsRow";
import type { Schemas } from "~/lib/api";
import { configQuery, configure, valueAt } from "./queries";
import { ServerFields } from "./ServerFields";
import { SignIn } from "./SignIn";

const MESSAGING = [
  ...["Telegram", "Discord", "Slack"].flatMap((app) =>
    (["BOT_TOKEN", "ALLOWED_USERS"] as const).map((what) => [app, what] as const),
  ),
  ["Signal", "HTTP_URL"],
  ["Signal", "ACCOUNT"],
] as const;

function DefaultModel({ profile, now }: { profile?: string; now: Schemas["HermesConfig"] }): ReactNode {
  const [{ t }, [picked, pick]] = [useTranslation(), useState<string>()];
  const isOther = picked !== undefined && picked !== now.activeProvider;
  const saved = (name: string): string => (isOther ? "" : String(valueAt(now.config, ["model", name]) ?? ""));
  const save = useMutation({
    mutationFn: (field: (name: string) => string) => {
      const [provider, model, address, key] = ["provider", "default", "baseUrl", "apiKey"].map(
        (name) => field(name).trim() || null,
      );
      return configure(profile, {
        config: { model: { provider, default: model, base_url: address, ...(key && { api_key: key }) } },
      });
    },
  });
  const removeKey = useMutation({ mutationFn: () => configure(profile, { config: { model: { api_key: null } } }) });
  const provider = now.providers.find(({ id }) => id === (picked ?? now.activeProvider));
  const isListed = now.providers.some(({ id }) => id === now.activeProvider);
  return (
    <Card>
      <PageForm onSubmit={save.mutate} hasFailed={save.isError} className="grid items-end gap-3 sm:grid-cols-2">
        <Labelled label={t("providers.provider")}>
          <Select
            key={now.activeProvider}
            name="provider"
            defaultValue={now.activeProvider}
            onChange={({ target }) => pick(target.value)}
          >
            {!isListed && <option value={now.activeProvider}>{now.activeProvider || t("config.default")}</option>}
            {now.providers.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Labelled>
        <Labelled label={t("chat.model")}>
          <TextField key={now.activeModel} name="default" required defaultValue={now.activeModel} />
        </Labelled>
        <ServerFields provider={provider} address={saved("base_url")} keyMask={saved("api_key")} />
        <div className="flex gap-2 sm:col-span-2">
          <Button type="submit" disabled={save.isPending}>
            {t("common.save")}
          </Button>
          {saved("api_key") && (
            <Button disabled={removeKey.isPending} onClick={() => removeKey.mutate()}>
              {t("providers.removeKey")}
            </Button>
          )}
        </div>
      </PageForm>
      {save.isSuccess && (
        <p role="status" className="mt-2 text-success">
          {t("config.saved")}
        </p>
      )}
      <FormError>{(save.error ?? removeKey.error)?.message}</FormError>
    </Card>
  );
}

/** `children` follow the default model. */
export function Providers({ profile, children }: { profile?: string; children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  return (
    <Loaded query={useQuery(configQuery(profile))}>
      {(now) => {
        const secret = (label: string, name: string): ReactNode => (
          <SecretRow
            key={name}
            label={label}
            name={name}
            mask={now.env[name]}
            save={(value) => configure(profile, { env: { [name]: value } })}
          />
        );
        return (
          <>
            <section>
              <SectionHeader title={t("providers.model")} subtitle={t("providers.modelAbout")} />
              <DefaultModel profile={profile} now={now} />
            </section>
            {children}
            <section>
              <SectionHeader title={t("providers.keys")} subtitle={t("providers.keysAbout")} />
              {now.removedKeys.length > 0 && (
                <div className="mb-2">
                  <RestartNotice title={t("providers.stillHeld", { keys: now.removedKeys.join(", ") })} />
                </div>
              )}
              <Card padding="none">
                <SettingsRow label="Nous Portal">
                  <SignIn
                    profile={profile}
                    signedIn={now.providers.some(({ id, configured }) => id === "nous" && configured)}
                  />
                </SettingsRow>
                {now.providers.flatMap(({ name, envKeys }) => envKeys.map((variable) => secret(name, variable)))}
              </Card>
            </section>
            <section>
              <SectionHeader title={t("providers.messaging")} subtitle={t("providers.messagingAbout")} />
              <Card padding="none">
                {MESSAGING.map(([app, what]) =>
                  secret(t(`providers.fields.${what}`, { app }), `${app.toUpperCase()}_${what}`),
                )}
              </Card>
            </section>
          </>
        );
      }}
    </Loaded>
  );
}
