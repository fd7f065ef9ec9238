import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Page } from "~/app/shell/Page";
import { QueryState } from "~/components/ui/QueryState";
import { SecuritySettings } from "~/features/access/SecuritySettings";
import { BackendSettings } from "~/features/backends/BackendSettings";
import { ConnectionSettings } from "~/features/backends/ConnectionSettings";
import { settingsQuery } from "~/features/backends/queries";

export function SettingsPage(): ReactNode {
  return (
    <Page>
      <QueryState query={useQuery(settingsQuery)}>
        {(settings) => (
          <>
            <ConnectionSettings settings={settings} />
            <BackendSettings />
            <SecuritySettings source={settings.sources.password} />
          </>
        )}
      </QueryState>
    </Page>
  );
}
