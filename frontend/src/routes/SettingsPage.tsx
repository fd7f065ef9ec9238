import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Loaded } from "~/components/Loaded";
import { AppearanceSettings } from "~/features/appearance/AppearanceSettings";
import { PreferenceSettings } from "~/features/appearance/PreferenceSettings";
import { Supervision } from "~/features/approvals/Supervision";
import { SecuritySettings } from "~/features/auth/SecuritySettings";
import { BackendSettings } from "~/features/connection/BackendSettings";
import { ConnectionSettings } from "~/features/connection/ConnectionSettings";
import { backendsQuery, settingsQuery } from "~/features/connection/queries";
import { Page } from "./Page";
import { SettingsTabs } from "./SettingsTabs";

export function SettingsPage(): ReactNode {
  const [{ t }, backends = []] = [useTranslation(), useQuery(backendsQuery).data];
  return (
    <Page title={t("screens.settings")}>
      <SettingsTabs />
      <Loaded query={useQuery(settingsQuery)}>
        {(settings) => (
          <>
            <ConnectionSettings settings={settings} />
            <BackendSettings />
            <Supervision />
            <SecuritySettings source={settings.sources.password} />
          </>
        )}
      </Loaded>
      <AppearanceSettings />
      <PreferenceSettings models={backends.flatMap(({ models }) => models)} />
    </Page>
  );
}
