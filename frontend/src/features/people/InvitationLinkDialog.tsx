import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Notice } from "~/components/ui/Notice";
import { ShownOnceDialog } from "~/components/ui/ShownOnceDialog";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export function InvitationLinkDialog({
  name,
  url,
  onClose,
}: {
  name: string;
  url: string;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();
  return (
    <ShownOnceDialog
      label={t("accounts.linkFor", { name })}
      lead={t("accounts.linkDetail")}
      secret={url}
      copyLabel={t("accounts.copyLink")}
      onClose={onClose}
    >
      {LOOPBACK.test(new URL(url).hostname) && (
        <Notice tone="attention" title={t("accounts.localLink")} detail={t("phone.localOnlyDetail")} />
      )}
    </ShownOnceDialog>
  );
}
