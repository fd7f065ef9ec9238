import { Logout01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { LOGIN_KEY, refresh } from "~/lib/api/queries";
import { loginQuery } from "~/lib/people";
import { type PasswordAction, PasswordDialog } from "./PasswordDialog";

const ACTIONS = { unset: ["set"], saved: ["change", "remove"], environment: [] } as const;

export function SecuritySettings({ source }: { source: Schemas["Source"] }): ReactNode {
  const { t } = useTranslation();
  const [action, setAction] = useState<PasswordAction>();
  const isOpen = useQuery(loginQuery).data?.authRequired === false;

  const logout = useMutation({
    mutationFn: () => call(api.POST("/api/auth/logout")),
    onSuccess: () => refresh(LOGIN_KEY),
    onError: (error) => reportFailure(t("errors.logout"), error),
  });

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
            <Button icon={Logout01Icon} onClick={() => logout.mutate()}>
              {t("security.logout")}
            </Button>
          </SettingsRow>
        )}
      </Card>
      {action && <PasswordDialog action={action} onClose={() => setAction(undefined)} />}
    </section>
  );
}
