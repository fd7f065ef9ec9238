import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ApiReference, DOCUMENT } from "~/features/reference/ApiReference";
import { Page } from "./Page";

export function ReferencePage(): ReactNode {
  const { t } = useTranslation();
  const download = (
    <a href={DOCUMENT} download className="text-link underline">
      {t("reference.download")}
    </a>
  );
  return (
    <Page title={t("screens.reference")} actions={download}>
      <ApiReference />
    </Page>
  );
}
