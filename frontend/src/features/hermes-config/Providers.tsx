import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NousLogin } from "~/components/domain/NousLogin";
import { RestartNotice } from "~/components/domain/Restart";
import { SecretRow } from "~/components/domain/SecretRow";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { DefaultModel } from "./DefaultModel";
import { configQuery, updateConfig } from "./queries";

const MESSAGING = [
  ...["Telegram", "Discord", "Slack"].flatMap((app) =>
    (["BOT_TOKEN", "ALLOWED_USERS"] as const).map((setting) => [app, setting] as const),
  ),
  ["Signal", "HTTP_URL"],
  ["Signal", "ACCOUNT"],
] as const;

/** `children` follow the default model. */
export function Providers({ profile, children }: { profile?: string; children: ReactNode }): ReactNode {
  const { t } = useTranslation();

  return (
    <QueryState query={useQuery(configQuery(profile))}>
      {(hermesConfig) => {
        const secret = (label: string, name: string): ReactNode => (
          <SecretRow
            key={name}
            label={label}
            name={name}
            mask={hermesConfig.env[name]}
            save={(value) => updateConfig(profile, { env: { [name]: value } })}
          />
        );

        return (
          <>
            <section>
              <SectionHeader title={t("providers.model")} subtitle={t("providers.modelAbout")} />
              <DefaultModel profile={profile} hermesConfig={hermesConfig} />
            </section>
            {children}
            <section>
              <SectionHeader title={t("providers.keys")} subtitle={t("providers.keysAbout")} />
              {hermesConfig.removedKeys.length > 0 && (
                <div className="mb-2">
                  <RestartNotice title={t("providers.stillHeld", { keys: hermesConfig.removedKeys.join(", ") })} />
                </div>
              )}
              <Card padding="none">
                <SettingsRow label="Nous Portal">
                  <NousLogin
                    profile={profile}
                    signedIn={hermesConfig.providers.some(({ id, configured }) => id === "nous" && configured)}
                  />
                </SettingsRow>
                {hermesConfig.providers.flatMap(({ name, envKeys }) =>
                  envKeys.map((variable) => secret(name, variable)),
                )}
              </Card>
            </section>
            <section>
              <SectionHeader title={t("providers.messaging")} subtitle={t("providers.messagingAbout")} />
              <Card padding="none">
                {MESSAGING.map(([app, setting]) =>
                  secret(t(`providers.fields.${setting}`, { app }), `${app.toUpperCase()}_${setting}`),
                )}
              </Card>
            </section>
          </>
        );
      }}
    </QueryState>
  );
}
