import type { ReactNode } from "react";
import { FullHeightPage } from "~/app/shell/Page";
import { Logs } from "~/features/logs/Logs";
import { ProfileSelect } from "./ProfileSelect";
import { useProfile } from "./profileParam";
import { RequireHome } from "./RequireHome";

export function LogsPage(): ReactNode {
  const profile = useProfile();
  return (
    <FullHeightPage actions={<ProfileSelect />}>
      <RequireHome>
        <Logs profile={profile} />
      </RequireHome>
    </FullHeightPage>
  );
}
