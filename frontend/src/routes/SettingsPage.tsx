import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Loaded } from "~/components/Loaded";
import { AppearanceSettings } from "~/features/appearance/AppearanceSettings";
import { GrantSettings } from "~/features/approvals/GrantSettings";
import { SecuritySettings } from "~/features/auth/SecuritySettings";
import { ConnectionSettings } from "~/features/connection/ConnectionSettings";
import { settingsQuery } from "~/features/connection/queries";
import { sessionQuery, titleOf } from "~/features/sessions/queries";
import { Page } from "./Page";

function SessionLink({ sessionKey }: { sessionKey: string }): ReactNode {
  const { t } = useTranslation();
  const session = useQuery(sessionQuery(sessionKey)).data;
  return (
    <Link to="/chat/$sessionKey" params={{ sessionKey }} className="text-link underline">
      {t("grants.inSession", { title: session ? titleOf(session) : "…" })}
    </Link>
  );
}

export function SettingsPage(): ReactNode {
  const { t } = useTranslation();
  return (
    <Page title={t("screens.settings")}>
      <Loaded query={useQuery(settingsQuery)}>
        {(settings) => (
          <>
            <ConnectionSettings settings={settings} />
            <SecuritySettings source={settings.sources.password} />
          </>
        )}
      </Loaded>
      <GrantSettings renderSession={(key) => <SessionLink sessionKey={key} />} />
      <AppearanceSettings />
    </Page>
  );
}
