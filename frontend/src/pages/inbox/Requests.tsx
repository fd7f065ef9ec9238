// Approvals and questions, shown as one kind of thing.

import type { ReactNode } from "react";
import { QuestionCard } from "~/components/domain/QuestionCard";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import type { Approval } from "~/features/approvals/queries";
import { SessionLink } from "~/features/sessions/SessionLink";
import type { Schemas } from "~/lib/api/client";

type Request = Approval | Schemas["Question"];

export function oldestFirst(...lists: Request[][]): Request[] {
  return lists.flat().toSorted((a, b) => a.position - b.position);
}

/** Each request under a link to its chat. */
export function Requests({ requests }: { requests: Request[] }): ReactNode {
  return requests.map((request) => (
    <div key={request.id} className="grid grid-cols-1 gap-1">
      <SessionLink sessionKey={request.sessionKey} />
      {"question" in request ? <QuestionCard question={request} /> : <ApprovalCard approval={request} />}
    </div>
  ));
}
