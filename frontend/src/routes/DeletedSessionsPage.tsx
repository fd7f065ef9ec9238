import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DeletedSessions } from "~/features/sessions/DeletedSessions";
import { Page } from "./Page";

export function DeletedSessionsPage(): ReactNode {
  const { t } = useTranslation();
  return (
    <Page title={t("sessions.deleted")}>
      <DeletedSessions />
    </Page>
  );
}
