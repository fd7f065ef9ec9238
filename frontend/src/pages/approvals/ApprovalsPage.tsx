import { Shield01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { NotificationPermission } from "~/components/domain/NotificationPermission";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { ApprovalPolicies } from "~/features/approvals/ApprovalPolicies";
import { GrantSettings } from "~/features/approvals/GrantSettings";
import {
  type Approval,
  pendingApprovalsQuery,
  settledApprovalsQuery,
  supervisionQuery,
} from "~/features/approvals/queries";
import { Rules } from "~/features/approvals/Rules";
import { Supervision } from "~/features/approvals/Supervision";
import { backendsQuery } from "~/features/backends/queries";
import { sessionQuery, titleOf } from "~/features/sessions/queries";

function SessionLink({ sessionKey }: { sessionKey: string }): ReactNode {
  const { t } = useTranslation();
  const session = useQuery(sessionQuery(sessionKey)).data;
  return (
    <Link
      to="/chat/$sessionKey"
      params={{ sessionKey }}
      search={{ at: undefined }}
      className="truncate text-link underline"
    >
      {t("grants.inSession", { title: session ? titleOf(session) : "…" })}
    </Link>
  );
}

function PendingApproval({ approval }: { approval: Approval }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-1">
      <SessionLink sessionKey={approval.sessionKey} />
      <ApprovalCard approval={approval} />
    </div>
  );
}

export function ApprovalsPage(): ReactNode {
  const { t } = useTranslation();
  const settled = useQuery(settledApprovalsQuery).data ?? [];
  const hasPlugin = useQuery(supervisionQuery()).data === "ready";

  const emptyState = (
    <Card padding="none">
      <EmptyState
        icon={Shield01Icon}
        title={t("approvals.nonePending")}
        description={t("approvals.inbox")}
        action={<NotificationPermission />}
      />
    </Card>
  );

  return (
    <Page title={t("screens.approvals")}>
      <QueryState query={useQuery(pendingApprovalsQuery)}>
        {(pending) =>
          pending.length === 0
            ? emptyState
            : pending.map((approval) => <PendingApproval key={approval.id} approval={approval} />)
        }
      </QueryState>
      <QueryState query={useQuery(backendsQuery)}>{(backends) => <ApprovalPolicies backends={backends} />}</QueryState>
      <Supervision />
      <Rules hasPlugin={hasPlugin} />
      <GrantSettings renderSession={(key) => <SessionLink sessionKey={key} />} />
      {settled.length > 0 && (
        <section>
          <SectionHeader title={t("approvals.settled")} />
          <Card padding="small">
            {settled.map((approval) => (
              <div key={approval.id} className="py-1.5">
                <ApprovalCard approval={approval} />
              </div>
            ))}
          </Card>
        </section>
      )}
    </Page>
  );
}
