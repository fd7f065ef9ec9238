import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FullHeightPage } from "~/app/shell/Page";
import { Terminals } from "~/features/terminal/Terminals";

export function TerminalPage(): ReactNode {
  return (
    <FullHeightPage title={useTranslation().t("screens.terminal")}>
      <Terminals />
    </FullHeightPage>
  );
}
