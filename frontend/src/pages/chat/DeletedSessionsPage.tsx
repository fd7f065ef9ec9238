import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { DeletedSessions } from "~/features/sessions/DeletedSessions";

export function DeletedSessionsPage(): ReactNode {
  const { t } = useTranslation();
  return (
    <Page title={t("sessions.deleted")}>
      <DeletedSessions />
    </Page>
  );
}
