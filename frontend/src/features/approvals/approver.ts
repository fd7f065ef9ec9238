// Who may answer a request.

import i18next from "i18next";
import type { Schemas } from "~/lib/api/client";
import { usePerson, useUsers } from "~/lib/people";
import { hasRole } from "~/lib/rights";
import { useChatRights } from "~/lib/sharing";
import type { Approval } from "./queries";

/** What a rule requires of whoever approves. It is empty if anyone can. */
export function approverText({ requiredRole, secondPerson }: Schemas["Approver"]): string {
  const needs = [
    requiredRole && i18next.t(`approvers.needs.${requiredRole}`),
    secondPerson && i18next.t("approvers.needsSecondPerson"),
  ];
  return needs.filter(Boolean).join(" ");
}

interface Answers {
  /** Empty for someone who cannot approve. */
  scopes: Approval["scopes"];
  canDeny: boolean;
  isLoading: boolean;
}

/** The answers that the signed-in person can give. */
export function useAnswers(approval: Approval): Answers {
  const { sessionKey, scopes, requiredRole, secondPerson, requestedBy } = approval;
  const { id, role, isAdmin } = usePerson();
  // An admin can answer a request that needs an approver even in a chat that they cannot see.
  const isAddressed = isAdmin && !!(requiredRole || secondPerson);
  const { canTakePart: canDeny, isLoading } = useChatRights(isAddressed ? undefined : sessionKey);
  const isForAdmin = hasRole(useUsers().find((user) => user.id === requestedBy)?.role ?? "member", "admin");
  // A member cannot let an admin's turn out of the sandbox. Only requests from the gate take a reason.
  const isOutOfReach = !isAdmin && isForAdmin && (approval.leavesSandbox || !approval.takesReason);
  const canApprove = canDeny && !isOutOfReach && hasRole(role, requiredRole) && !(secondPerson && requestedBy === id);
  return { scopes: scopes.filter((scope) => canApprove && (isAdmin || scope !== "always")), canDeny, isLoading };
}
