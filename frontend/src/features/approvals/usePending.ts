import { useQuery } from "@tanstack/react-query";
import { pendingApprovalsQuery, pendingQuestionsQuery } from "./queries";

/** How many approvals and questions wait for the user. Undefined until the approvals have loaded. */
export function usePending(): { approvals: number; questions: number; total: number } | undefined {
  const approvals = useQuery(pendingApprovalsQuery).data?.length;
  const questions = useQuery(pendingQuestionsQuery).data?.length ?? 0;
  return approvals === undefined ? undefined : { approvals, questions, total: approvals + questions };
}
