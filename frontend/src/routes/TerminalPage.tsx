import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Terminals } from "~/features/terminal/Terminals";
import { Screen } from "./Page";

export function TerminalPage(): ReactNode {
  return (
    <Screen title={useTranslation().t("screens.terminal")}>
      <Terminals />
    </Screen>
  );
}
