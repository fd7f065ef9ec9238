import { Cancel01Icon, Clock01Icon, Tick02Icon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/Icon";
import { exact } from "~/lib/exact";
import { formatWhen } from "~/lib/format";
import type { Approval } from "./queries";

const LOOKS = {
  approved: { icon: Tick02Icon, colour: "text-success" },
  denied: { icon: Cancel01Icon, colour: "text-danger" },
  expired: { icon: Clock01Icon, colour: "text-warning" },
} as const;

function outcome({ status, decidedBy, scope }: Approval) {
  if (status !== "approved") return status === "denied" ? "denied" : "expired";
  if (decidedBy === "grant" || decidedBy === "agent") return decidedBy;
  return scope ?? "once";
}

export function Receipt({ approval }: { approval: Approval }): ReactNode {
  const { t } = useTranslation();
  const { icon, colour } = LOOKS[approval.status === "pending" ? "expired" : approval.status];
  return (
    <div className="flex flex-wrap items-baseline gap-x-2 px-2 text-xs">
      <Icon icon={icon} size={14} className={clsx("self-center", colour)} />
      <span className={clsx("font-medium", colour)}>{t(`approvals.receipts.${outcome(approval)}`)}</span>
      <code className="min-w-24 flex-1 truncate text-muted" title={approval.action}>
        {exact(approval.action)}
      </code>
      {approval.settledAt && (
        <time dateTime={approval.settledAt} className="font-mono text-muted">
          {formatWhen(approval.settledAt)}
        </time>
      )}
    </div>
  );
}
