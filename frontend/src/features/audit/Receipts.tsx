import { Download04Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { downloadReceipt } from "~/components/domain/downloadReceipt";
import { Button } from "~/components/ui/Button";
import { CopyButton } from "~/components/ui/CopyButton";
import { QueryState } from "~/components/ui/QueryState";
import { api, call } from "~/lib/api/client";
import { formatDateTime } from "~/lib/format";

function CopyableLine({ label, text, copyLabel }: { label: string; text: string; copyLabel: string }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-1">
      <p className="text-muted text-xs">{label}</p>
      <div className="flex items-center justify-between gap-2 rounded-lg border bg-bg py-1 pl-3">
        <code className="wrap-anywhere text-xs">{text}</code>
        <CopyButton text={text} label={copyLabel} />
      </div>
    </div>
  );
}

/** The receipt of a period, and what checks any receipt. */
export function Receipts({ since, until }: { since?: number; until?: number }): ReactNode {
  const { t } = useTranslation();
  const key = useQuery({ queryKey: ["log key"], queryFn: () => call(api.GET("/api/log/key")) });
  const download = (): void =>
    downloadReceipt({ since: new Date(since ?? 0).toISOString(), until: new Date(until ?? Date.now()).toISOString() });
  const period = {
    since: since ? formatDateTime(since) : t("receipts.beginning"),
    until: until ? formatDateTime(until) : t("receipts.now"),
  };
  return (
    <>
      <p className="text-muted">{t("receipts.lead")}</p>
      <div className="flex flex-wrap items-center gap-2">
        <Button ignoreDoubleClick icon={Download04Icon} onClick={download}>
          {t("receipts.download")}
        </Button>
        <p className="text-muted text-xs">{t("receipts.period", period)}</p>
      </div>
      <QueryState query={key}>
        {({ publicKey }) => (
          <>
            <CopyableLine label={t("receipts.key")} text={publicKey} copyLabel={t("receipts.copyKey")} />
            <CopyableLine
              label={t("receipts.command")}
              text={`hermes-studio verify RECEIPT --key ${publicKey}`}
              copyLabel={t("receipts.copyCommand")}
            />
          </>
        )}
      </QueryState>
    </>
  );
}
