import { QrCodeIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { PhoneLinkDialog } from "./PhoneLinkDialog";

export function PhoneSettings(): ReactNode {
  const { t } = useTranslation();
  const [link, setLink] = useState<Schemas["PhoneLink"]>();
  const { mutate } = useMutation({
    mutationFn: () => call(api.POST("/api/me/phone-link")),
    onSuccess: (made) => setLink(made),
    onError: (error) => reportFailure(t("phone.failed"), error),
  });
  const isInstalled = matchMedia("(display-mode: standalone)").matches;

  return (
    <section>
      <SectionHeader title={t("phone.title")} subtitle={t("phone.lead")} />
      <Card padding="none">
        <SettingsRow label={t("phone.open")} description={t("phone.openDetail")}>
          <Button icon={QrCodeIcon} onClick={() => mutate()}>
            {t("phone.showCode")}
          </Button>
        </SettingsRow>
        <SettingsRow
          label={t("phone.install")}
          description={t(isInstalled ? "phone.installed" : "phone.installDetail")}
        >
          {null}
        </SettingsRow>
      </Card>
      {link && <PhoneLinkDialog link={link} onRenew={() => mutate()} onClose={() => setLink(undefined)} />}
    </section>
  );
}
