import { Shield01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { NotificationPermission } from "~/components/domain/NotificationPermission";
import { QuestionCard } from "~/components/domain/QuestionCard";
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
  pendingQuestionsQuery,
  settledApprovalsQuery,
  settledQuestionsQuery,
  supervisionQuery,
} from "~/features/approvals/queries";
import { Rules } from "~/features/approvals/Rules";
import { Supervision } from "~/features/approvals/Supervision";
import { backendsQuery } from "~/features/backends/queries";
import { sessionQuery, titleOf } from "~/features/sessions/queries";
import type { Schemas } from "~/lib/api/client";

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

type Request = Approval | Schemas["Question"];

function RequestCard({ request }: { request: Request }): ReactNode {
  return "question" in request ? <QuestionCard question={request} /> : <ApprovalCard approval={request} />;
}

function oldestFirst(...lists: Request[][]): Request[] {
  return lists.flat().toSorted((a, b) => a.position - b.position);
}

export function ApprovalsPage(): ReactNode {
  const { t } = useTranslation();
  const questions = useQuery(pendingQuestionsQuery);
  const settled = oldestFirst(
    useQuery(settledApprovalsQuery).data ?? [],
    useQuery(settledQuestionsQuery).data ?? [],
  ).toReversed();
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

  const inbox = (pending: Request[]): ReactNode =>
    pending.length === 0
      ? emptyState
      : pending.map((request) => (
          <div key={request.id} className="grid grid-cols-1 gap-1">
            <SessionLink sessionKey={request.sessionKey} />
            <RequestCard request={request} />
          </div>
        ));

  return (
    <Page title={t("screens.approvals")}>
      <QueryState query={useQuery(pendingApprovalsQuery)}>
        {(approvals) => <QueryState query={questions}>{(asked) => inbox(oldestFirst(approvals, asked))}</QueryState>}
      </QueryState>
      <QueryState query={useQuery(backendsQuery)}>{(backends) => <ApprovalPolicies backends={backends} />}</QueryState>
      <Supervision />
      <Rules hasPlugin={hasPlugin} />
      <GrantSettings renderSession={(key) => <SessionLink sessionKey={key} />} />
      {settled.length > 0 && (
        <section>
          <SectionHeader title={t("approvals.settled")} />
          <Card padding="small">
            {settled.map((request) => (
              <div key={request.id} className="py-1.5">
                <RequestCard request={request} />
              </div>
            ))}
          </Card>
        </section>
      )}
    </Page>
  );
}
