import { Cancel01Icon, Clock01Icon, Download04Icon, StopIcon, Tick02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { downloadReceipt } from "~/components/domain/downloadReceipt";
import { IconButton } from "~/components/ui/Button";
import { Icon } from "~/components/ui/Icon";
import { api, call } from "~/lib/api/client";
import { formatTimeOrDate } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { usePerson } from "~/lib/people";
import { useUserName } from "~/lib/userNames";
import { type Approval, describeRule } from "./queries";

const STATUS_STYLES = {
  approved: { icon: Tick02Icon, colour: "text-success" },
  denied: { icon: Cancel01Icon, colour: "text-danger" },
  expired: { icon: Clock01Icon, colour: "text-warning" },
  cancelled: { icon: StopIcon, colour: "text-muted" },
} as const;

function outcome({ status, decidedBy, scope }: Approval) {
  if (status !== "approved") return status === "pending" ? "expired" : status;
  if (decidedBy === "rule" || decidedBy === "grant" || decidedBy === "agent") return decidedBy;
  return scope ?? "once";
}

function DecidingRule({ id }: { id: string }): ReactNode {
  const { t } = useTranslation();
  const found = useQuery({
    queryKey: ["rule", id],
    queryFn: () => call(api.GET("/api/rules/{id}", { params: { path: { id } } })),
  }).data;
  return (
    found && (
      <span className="wrap-anywhere w-full pl-5.5 text-muted">
        {t("rules.decided", { rule: describeRule(found.rule) })}
      </span>
    )
  );
}

export function ApprovalOutcome({ approval }: { approval: Approval }): ReactNode {
  const { t } = useTranslation();
  const { hasPeople } = usePerson();
  const nameOf = useUserName();
  const { requestedBy, decidedByUserId } = approval;
  const { icon, colour } = STATUS_STYLES[approval.status === "pending" ? "expired" : approval.status];
  return (
    <div className="flex flex-wrap items-baseline gap-x-2 px-2 text-xs">
      <Icon icon={icon} size={14} className={clsx("self-center", colour)} />
      <span className={clsx("font-medium", colour)}>{t(`approvals.receipts.${outcome(approval)}`)}</span>
      <code className="min-w-24 flex-1 truncate text-muted" title={approval.action}>
        {revealHiddenChars(approval.action)}
      </code>
      {approval.settledAt && (
        <time dateTime={approval.settledAt} className="font-mono text-muted">
          {formatTimeOrDate(approval.settledAt)}
        </time>
      )}
      <IconButton
        icon={Download04Icon}
        label={t("receipts.download")}
        className="-my-1 h-6! self-center"
        onClick={() => downloadReceipt({ approvalId: approval.id })}
      />
      {hasPeople && (
        <span className="wrap-anywhere w-full pl-5.5 text-muted">
          {t("approvers.askedFor", { name: nameOf(requestedBy) })}{" "}
          {decidedByUserId && t("approvers.decidedBy", { name: nameOf(decidedByUserId) })}
        </span>
      )}
      {approval.status === "approved" && approval.leavesSandbox && (
        <span className="w-full pl-5.5 text-muted">{t("approvals.leftSandbox")}</span>
      )}
      {approval.reason && (
        <span className="wrap-anywhere w-full pl-5.5 text-muted">
          {t("approvals.deniedBecause", { reason: approval.reason })}
        </span>
      )}
      {approval.ruleId && <DecidingRule id={approval.ruleId} />}
    </div>
  );
}
