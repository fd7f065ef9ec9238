import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CopyableText } from "~/components/ui/CopyableText";
import { ShownOnceDialog } from "~/components/ui/ShownOnceDialog";
import type { Trigger } from "./queries";

export function TriggerSecretDialog({
  trigger,
  secret,
  onClose,
}: {
  trigger: Trigger;
  secret: string;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();

  return (
    <ShownOnceDialog
      label={t("triggers.secretOf", { name: trigger.name })}
      lead={t("triggers.secretLead")}
      secret={secret}
      copyLabel={t("triggers.copySecret")}
      onClose={onClose}
    >
      <p className="text-muted">{t("triggers.address")}</p>
      <CopyableText text={trigger.url} label={t("triggers.copyAddress")} />
      <p className="text-muted">{t("triggers.tryIt")}</p>
      <CopyableText
        text={`curl '${trigger.url}' -H 'Authorization: Bearer ${secret}' -d '{"hello": "world"}'`}
        label={t("triggers.copyCommand")}
      />
    </ShownOnceDialog>
  );
}
