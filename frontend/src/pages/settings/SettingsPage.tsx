import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { QueryState } from "~/components/ui/QueryState";
import { SecuritySettings } from "~/features/access/SecuritySettings";
import { BackendSettings } from "~/features/backends/BackendSettings";
import { ConnectionSettings } from "~/features/backends/ConnectionSettings";
import { backendsQuery, settingsQuery } from "~/features/backends/queries";
import { AppearanceSettings } from "~/features/preferences/AppearanceSettings";
import { PreferenceSettings } from "~/features/preferences/PreferenceSettings";
import { SettingsTabs } from "./SettingsTabs";

export function SettingsPage(): ReactNode {
  const { t } = useTranslation();
  const backends = useQuery(backendsQuery).data ?? [];

  return (
    <Page title={t("screens.settings")}>
      <SettingsTabs />
      <QueryState query={useQuery(settingsQuery)}>
        {(settings) => (
          <>
            <ConnectionSettings settings={settings} />
            <BackendSettings />
            <SecuritySettings source={settings.sources.password} />
          </>
        )}
      </QueryState>
      <AppearanceSettings />
      <PreferenceSettings models={backends.flatMap(({ models }) => models)} />
    </Page>
  );
}
