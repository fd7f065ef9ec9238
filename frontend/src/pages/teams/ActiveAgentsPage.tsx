import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { ActiveAgents } from "~/features/active-agents/ActiveAgents";
import { useAsOf } from "~/lib/asOf";

export function ActiveAgentsPage(): ReactNode {
  const { t } = useTranslation();
  return (
    <Page wide title={t("screens.operations")}>
      <ActiveAgents at={useAsOf()} />
    </Page>
  );
}
