import { Shield01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/Card";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { NotificationPermission } from "~/components/NotificationPermission";
import { SectionHeader } from "~/components/SectionHeader";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { GrantSettings } from "~/features/approvals/GrantSettings";
import { Policy } from "~/features/approvals/Policy";
import { type Approval, pendingQuery, settledQuery, supervisionQuery } from "~/features/approvals/queries";
import { Rules } from "~/features/approvals/Rules";
import { Supervision } from "~/features/approvals/Supervision";
import { backendsQuery } from "~/features/connection/queries";
import { sessionQuery, titleOf } from "~/features/sessions/queries";
import { Page } from "./Page";

function SessionLink({ sessionKey }: { sessionKey: string }): ReactNode {
  const [{ t }, session] = [useTranslation(), useQuery(sessionQuery(sessionKey)).data];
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

function Waiting({ approval }: { approval: Approval }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-1">
      <SessionLink sessionKey={approval.sessionKey} />
      <ApprovalCard approval={approval} />
    </div>
  );
}

export function ApprovalsPage(): ReactNode {
  const [{ t }, settled = []] = [useTranslation(), useQuery(settledQuery).data];
  const hasPlugin = useQuery(supervisionQuery()).data === "ready";
  const quiet = (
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
      <Loaded query={useQuery(pendingQuery)}>
        {(pending) =>
          pending.length === 0 ? quiet : pending.map((approval) => <Waiting key={approval.id} approval={approval} />)
        }
      </Loaded>
      <Loaded query={useQuery(backendsQuery)}>{(backends) => <Policy backends={backends} />}</Loaded>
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
