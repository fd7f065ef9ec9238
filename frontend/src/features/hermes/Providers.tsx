import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Card } from "~/components/Card";
import { FormError, Labelled, Select, submitting, TextField } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { SecretRow } from "~/components/SecretRow";
import { SectionHeader } from "~/components/SectionHeader";
import { SettingsRow } from "~/components/SettingsRow";
import type { Schemas } from "~/lib/api";
import { configQuery, configure, valueAt } from "./queries";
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
  const address = isOther ? "" : String(valueAt(now.config, ["model", "base_url"]) ?? "");
  const save = useMutation({
    mutationFn: (field: (name: string) => string) =>
      configure(profile, {
        config: {
          model: {
            ...Object.fromEntries(
              ["provider", "default", "base_url"].map((name) => [name, field(name).trim() || null]),
            ),
            // One provider's key must not go to another.
            ...(field("provider") !== now.activeProvider && { api_key: null }),
          },
        },
      }),
  });
  const isListed = now.providers.some(({ id }) => id === now.activeProvider);
  return (
    <Card>
      <form onSubmit={submitting(save.mutate)} className="grid items-end gap-3 sm:grid-cols-[1fr_1fr_1fr_auto]">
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
        <Labelled label={t("providers.address")}>
          <TextField key={address} name="base_url" defaultValue={address} placeholder={t("config.default")} />
        </Labelled>
        <Button type="submit" disabled={save.isPending}>
          {t("common.save")}
        </Button>
      </form>
      {save.isSuccess && (
        <p role="status" className="mt-2 text-success">
          {t("config.saved")}
        </p>
      )}
      <FormError>{save.error?.message}</FormError>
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
