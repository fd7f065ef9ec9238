import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { meQuery, usePerson } from "~/lib/people";
import { OwnNameDialog } from "./OwnNameDialog";
import { type PasswordAction, PasswordDialog } from "./PasswordDialog";

/** The name, role and password of the person who is signed in. */
export function OwnAccount({ isPasswordFromEnvironment }: { isPasswordFromEnvironment: boolean }): ReactNode {
  const { t } = useTranslation();
  const { hasPeople } = usePerson();
  const query = useQuery(meQuery);
  const [isRenaming, setRenaming] = useState(false);
  const [passwordAction, setPasswordAction] = useState<PasswordAction>();
  const hasPassword = query.data?.hasPassword;
  const offered = hasPassword ? "change" : "set";
  const passwordState = hasPassword ? "security.source.saved" : "account.noPassword";

  return (
    <section>
      <SectionHeader title={t("account.title")} />
      <Card padding="none">
        <QueryState query={query}>
          {({ user }) => (
            <>
              {hasPeople && (
                <>
                  <SettingsRow label={t("accounts.name")} description={user.name}>
                    <Button onClick={() => setRenaming(true)}>{t("account.rename")}</Button>
                  </SettingsRow>
                  <SettingsRow label={t("accounts.role")} description={t(`accounts.rights.${user.role}`)}>
                    {t(`accounts.roles.${user.role}`)}
                  </SettingsRow>
                </>
              )}
              <SettingsRow
                label={t("login.password")}
                description={t(isPasswordFromEnvironment ? "security.source.environment" : passwordState)}
              >
                {!isPasswordFromEnvironment && (
                  <Button onClick={() => setPasswordAction(offered)}>{t(`security.${offered}`)}</Button>
                )}
              </SettingsRow>
              {isRenaming && <OwnNameDialog name={user.name} onClose={() => setRenaming(false)} />}
            </>
          )}
        </QueryState>
      </Card>
      {passwordAction && <PasswordDialog action={passwordAction} onClose={() => setPasswordAction(undefined)} />}
    </section>
  );
}
