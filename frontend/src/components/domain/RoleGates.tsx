// Leave out a control that the server would refuse for the signed-in person's role.

import type { ReactNode } from "react";
import { usePerson } from "~/lib/people";

export function AdminsOnly({ children }: { children: ReactNode }): ReactNode {
  return usePerson().isAdmin && children;
}

/** Members and admins. */
export function MembersOnly({ children }: { children: ReactNode }): ReactNode {
  return usePerson().canAct && children;
}
