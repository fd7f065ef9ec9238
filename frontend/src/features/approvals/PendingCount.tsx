import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/ui/StatusBadge";
import { usePending } from "./usePending";

export function PendingBadge(): ReactNode {
  const count = usePending()?.total;
  return (
    !!count && (
      <span className="min-w-5 rounded-full bg-attention px-1.5 text-center font-mono font-semibold text-on-accent text-xs leading-5">
        {count}
      </span>
    )
  );
}

/** The number of pending approvals and questions, in the status line. */
export function PendingCount(): ReactNode {
  const { t } = useTranslation();
  const pending = usePending();
  if (!pending?.total) return pending && <span className="max-sm:hidden">{t("approvals.nonePending")}</span>;
  const withQuestions = pending.approvals > 0 ? "questions.pendingWithApprovals" : "questions.pending";
  return (
    <Link
      to="/inbox"
      search={{ at: undefined }}
      className="flex min-h-6 shrink-0 items-center gap-2 font-medium text-attention hover:underline"
    >
      <StatusDot tone="attention" />
      {t(pending.questions > 0 ? withQuestions : "approvals.pending", { count: pending.total })}
    </Link>
  );
}
