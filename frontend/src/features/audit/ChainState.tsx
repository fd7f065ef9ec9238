import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { CopyButton } from "~/components/CopyButton";
import { StatusBadge } from "~/components/StatusBadge";
import { api, call } from "~/lib/api";
import { formatCount } from "~/lib/format";

export function ChainState(): ReactNode {
  const { t } = useTranslation();
  // It reads the whole log, so it runs when asked and not with each event.
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["verify"],
    queryFn: () => call(api.GET("/api/log/verify")),
  });
  return (
    <div role="status" className="flex flex-wrap items-center gap-1">
      {isFetching || !data ? (
        <StatusBadge tone={error ? "error" : "idle"}>
          {error && !isFetching ? error.message : t("audit.verifying")}
        </StatusBadge>
      ) : (
        <StatusBadge tone={data.valid ? "complete" : "error"}>
          {data.valid
            ? t("audit.verified", { events: formatCount(data.events) })
            : t("audit.broken", { position: String(data.firstBad) })}
        </StatusBadge>
      )}
      {data?.valid && <CopyButton text={`${data.events}:${data.headHash}`} label={t("audit.copyAnchor")} />}
      <Button look="quiet" disabled={isFetching} onClick={() => refetch()}>
        {t("audit.verify")}
      </Button>
    </div>
  );
}
