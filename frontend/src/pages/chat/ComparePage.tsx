import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "~/app/shell/Page";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { Conversation } from "~/features/chat/Conversation";
import { sessionQuery, titleOf } from "~/features/sessions/queries";
import { useAsOf } from "~/lib/asOf";

function Branch({ sessionKey }: { sessionKey: string }): ReactNode {
  const at = useAsOf();
  const session = useQuery(sessionQuery(sessionKey)).data;
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <Link
        to="/chat/$sessionKey"
        params={{ sessionKey }}
        className="shrink-0 truncate bg-panel px-4 py-2 font-medium underline"
      >
        {session ? titleOf(session) : "…"}
      </Link>
      <Conversation key={sessionKey} session={sessionKey} at={at} Approval={ApprovalCard} />
    </div>
  );
}

export function ComparePage(): ReactNode {
  const { t } = useTranslation();
  const { left, right } = useParams({ from: "/compare/$left/$right" });
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title={t("forks.comparing")} />
      <div className="flex min-h-0 flex-1 max-md:flex-col md:divide-x">
        <Branch sessionKey={left} />
        <Branch sessionKey={right} />
      </div>
    </div>
  );
}
