import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NotFoundPage } from "~/app/ErrorPages";
import { Page } from "~/app/shell/Page";
import { RequireLogin } from "~/features/access/RequireLogin";
import { PeopleSettings } from "~/features/people/PeopleSettings";
import { usePerson } from "~/lib/people";

export function PeoplePage(): ReactNode {
  const { t } = useTranslation();
  if (!usePerson().isAdmin) return <NotFoundPage />;
  return (
    <Page>
      <RequireLogin reason={t("accounts.needsLoginDetail")}>
        <PeopleSettings />
      </RequireLogin>
    </Page>
  );
}
