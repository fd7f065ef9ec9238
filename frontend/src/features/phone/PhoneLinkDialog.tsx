import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { CopyableText } from "~/components/ui/CopyableText";
import { Dialog } from "~/components/ui/Dialog";
import { Notice } from "~/components/ui/Notice";
import type { Schemas } from "~/lib/api/client";
import { formatElapsed } from "~/lib/format";
import { useNow } from "~/lib/useNow";
import { QrCode } from "./QrCode";

interface Props {
  link: Schemas["PhoneLink"];
  onRenew: () => void;
  onClose: () => void;
}

export function PhoneLinkDialog({ link: { url, expiresAt, isLocalOnly }, onRenew, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const leftMs = expiresAt - useNow(1000);

  return (
    <Dialog label={t("phone.open")} onClose={onClose}>
      <div className="grid grid-cols-1 gap-4 p-6">
        <h2 className="font-heading font-semibold text-base">{t("phone.open")}</h2>
        {isLocalOnly && (
          <Notice
            tone="attention"
            title={t("phone.localOnly", { host: new URL(url).host })}
            detail={t("phone.localOnlyDetail")}
          />
        )}
        {!isLocalOnly && url.startsWith("http:") && (
          <Notice tone="attention" title={t("phone.plainHttp")} detail={t("phone.plainHttpDetail")} />
        )}
        {leftMs > 0 ? (
          <>
            <QrCode text={url} label={t("phone.code")} />
            <p className="text-muted tabular-nums">{t("phone.scan", { left: formatElapsed(leftMs) })}</p>
            <CopyableText text={url} label={t("accounts.copyLink")} />
          </>
        ) : (
          <Notice tone="info" title={t("phone.expired")} />
        )}
        <div className="flex justify-end gap-2">
          <Button onClick={onRenew}>{t("phone.renew")}</Button>
          <Button onClick={onClose}>{t("common.close")}</Button>
        </div>
      </div>
    </Dialog>
  );
}
