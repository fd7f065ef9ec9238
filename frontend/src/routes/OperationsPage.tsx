import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Operations } from "~/features/operations/Operations";
import { useAt } from "~/lib/moment";
import { Page } from "./Page";

export function OperationsPage(): ReactNode {
  const { t } = useTranslation();
  return (
    <Page wide title={t("screens.operations")}>
      <Operations at={useAt()} />
    </Page>
  );
}
