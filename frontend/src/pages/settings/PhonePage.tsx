import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { RequireLogin } from "~/features/access/RequireLogin";
import { PhoneSettings } from "~/features/phone/PhoneSettings";
import { PushSettings } from "~/features/phone/PushSettings";

export function PhonePage(): ReactNode {
  const { t } = useTranslation();
  return (
    <Page>
      <RequireLogin reason={t("phone.needsLoginDetail")}>
        <PhoneSettings />
        <PushSettings />
      </RequireLogin>
    </Page>
  );
}
