import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { QuestionCard } from "~/components/domain/QuestionCard";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { pendingApprovalsQuery, pendingQuestionsQuery } from "~/features/approvals/queries";
import { allSteps, type Dispatch } from "~/features/dispatches/queries";
import { useAsOf } from "~/lib/asOf";

/** The pending approvals and questions of a dispatch's steps. */
export function StepApprovals({ dispatch }: { dispatch: Dispatch }): ReactNode {
  const at = useAsOf();
  const pending = useQuery(pendingApprovalsQuery).data ?? [];
  const questions = useQuery(pendingQuestionsQuery).data ?? [];
  return allSteps(dispatch).map(({ runId, title }) => {
    const approval = at === undefined && pending.find((approval) => approval.runId === runId);
    const question = at === undefined && questions.find((question) => question.runId === runId);
    return (
      (approval || question) && (
        <div key={runId} className="grid grid-cols-1 gap-1">
          {!dispatch.taskId && <p className="truncate font-medium">{title}</p>}
          {approval && <ApprovalCard approval={approval} />}
          {question && <QuestionCard question={question} />}
        </div>
      )
    );
  });
}
