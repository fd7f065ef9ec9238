import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { Conversation } from "~/features/chat/Conversation";
import { sessionQuery, titleOf } from "~/features/sessions/queries";
import { useAt } from "~/lib/moment";
import { PageHeader } from "./Page";

function Branch({ sessionKey }: { sessionKey: string }): ReactNode {
  const [at, session] = [useAt(), useQuery(sessionQuery(sessionKey)).data];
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
  const [{ t }, { left, right }] = [useTranslation(), useParams({ from: "/compare/$left/$right" })];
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
