import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { CopyButton } from "~/components/ui/CopyButton";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call } from "~/lib/api/client";
import { formatCount } from "~/lib/format";

export function HashChainStatus(): ReactNode {
  const { t } = useTranslation();

  // Verification reads the whole log, so events do not trigger it again.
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
      <Button variant="quiet" disabled={isFetching} onClick={() => refetch()}>
        {t("audit.verify")}
      </Button>
    </div>
  );
}
