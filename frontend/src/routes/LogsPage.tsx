import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Logs } from "~/features/hermes/Logs";
import { NeedsHome, ProfileSelect, useProfile } from "./home";
import { Screen } from "./Page";

export function LogsPage(): ReactNode {
  const [{ t }, profile] = [useTranslation(), useProfile()];
  return (
    <Screen title={t("screens.logs")} actions={<ProfileSelect />}>
      <NeedsHome>
        <Logs profile={profile} />
      </NeedsHome>
    </Screen>
  );
}
