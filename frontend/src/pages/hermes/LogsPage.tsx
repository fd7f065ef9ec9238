import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FullHeightPage } from "~/app/shell/Page";
import { Logs } from "~/features/logs/Logs";
import { ProfileSelect } from "./ProfileSelect";
import { useProfile } from "./profileParam";
import { RequireHome } from "./RequireHome";

export function LogsPage(): ReactNode {
  const { t } = useTranslation();
  const profile = useProfile();
  return (
    <FullHeightPage title={t("screens.logs")} actions={<ProfileSelect />}>
      <RequireHome>
        <Logs profile={profile} />
      </RequireHome>
    </FullHeightPage>
  );
}
