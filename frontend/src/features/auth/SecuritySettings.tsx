import { Logout01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Card } from "~/components/Card";
import { SectionHeader } from "~/components/SectionHeader";
import { SettingsRow } from "~/components/SettingsRow";
import { reportFailure } from "~/components/Toasts";
import { api, call, type Schemas } from "~/lib/api";
import { LOGIN_KEY, refresh } from "~/lib/queries";
import { PasswordDialog, type PasswordTask } from "./PasswordDialog";
import { loginQuery } from "./queries";

const TASKS = { unset: ["set"], saved: ["change", "remove"], environment: [] } as const;

export function SecuritySettings({ source }: { source: Schemas["Source"] }): ReactNode {
  const { t } = useTranslation();
  const [task, setTask] = useState<PasswordTask>();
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
          {TASKS[source].map((offered) => (
            <Button key={offered} onClick={() => setTask(offered)}>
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
      {task && <PasswordDialog task={task} onClose={() => setTask(undefined)} />}
    </section>
  );
}
