import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import type { Schemas } from "~/lib/api/client";
import { loginQuery, usePerson } from "~/lib/people";
import { type PasswordAction, PasswordDialog } from "./PasswordDialog";
import { SignOutButton } from "./SignOutButton";

const ACTIONS = { unset: ["set"], saved: ["change", "remove"], environment: [] } as const;

export function SecuritySettings({ source }: { source: Schemas["Source"] }): ReactNode {
  const { t } = useTranslation();
  const [action, setAction] = useState<PasswordAction>();
  const isOpen = useQuery(loginQuery).data?.authRequired === false;
  // `source` is that of the first owner's password. Everyone else has theirs under Account.
  if (usePerson().id !== "owner") return null;

  return (
    <section>
      <SectionHeader title={t("security.title")} subtitle={t("security.lead")} />
      <Card padding="none">
        <SettingsRow label={t("login.password")} description={t(`security.source.${isOpen ? "open" : source}`)}>
          {ACTIONS[source].map((offered) => (
            <Button key={offered} onClick={() => setAction(offered)}>
              {t(`security.${offered}`)}
            </Button>
          ))}
        </SettingsRow>
        {!isOpen && (
          <SettingsRow label={t("security.browser")} description={t("security.browserDetail")}>
            <SignOutButton />
          </SettingsRow>
        )}
      </Card>
      {action && <PasswordDialog action={action} onClose={() => setAction(undefined)} />}
    </section>
  );
}
