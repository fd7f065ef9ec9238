import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/StatusBadge";
import { pendingQuery } from "./queries";

/** For the status line. It leads to the request that has waited longest. */
export function PendingCount(): ReactNode {
  const { t } = useTranslation();
  const pending = useQuery(pendingQuery).data;
  const oldest = pending?.[0];
  if (!oldest) return pending && <span className="max-sm:hidden">{t("approvals.nonePending")}</span>;
  return (
    <Link
      to="/chat/$sessionKey"
      params={{ sessionKey: oldest.sessionKey }}
      search={{ at: undefined }}
      className="flex min-h-6 shrink-0 items-center gap-2 font-medium text-accent hover:underline"
    >
      <StatusDot tone="active" />
      {t("approvals.pending", { count: pending.length })}
    </Link>
  );
}
