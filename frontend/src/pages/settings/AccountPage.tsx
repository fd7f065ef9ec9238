import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { DeviceSettings } from "~/features/access/DeviceSettings";
import { LinkedAccounts } from "~/features/access/LinkedAccounts";
import { OwnAccount } from "~/features/access/OwnAccount";
import { PasskeySettings } from "~/features/access/PasskeySettings";
import { RequireLogin } from "~/features/access/RequireLogin";
import { TokenSettings } from "~/features/access/TokenSettings";
import { settingsQuery } from "~/features/backends/queries";
import { ConnectSnippets } from "~/features/connect/ConnectSnippets";
import { usePerson } from "~/lib/people";

export function AccountPage(): ReactNode {
  const { t } = useTranslation();
  const { id, isAdmin } = usePerson();
  const isFirstOwner = id === "owner";
  const source = useQuery({ ...settingsQuery, enabled: isFirstOwner && isAdmin }).data?.sources.password;

  return (
    <Page>
      <RequireLogin reason={t("account.needsLoginDetail")}>
        <OwnAccount isPasswordFromEnvironment={isFirstOwner && source === "environment"} />
        <PasskeySettings />
        <DeviceSettings />
        <LinkedAccounts />
        <TokenSettings />
      </RequireLogin>
      <ConnectSnippets />
    </Page>
  );
}
