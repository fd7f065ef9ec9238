import { Link01Icon, Share08Icon } from "@hugeicons/core-free-icons";
import type { Schemas } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import type { Person } from "~/lib/people";
import { rightsIn } from "~/lib/sharing";

const ACTIONS = [
  { id: "people", label: "sharing.open", icon: Share08Icon },
  { id: "link", label: "links.open", icon: Link01Icon },
] as const;

/** The ways to share a chat. The palette lists them, and the chat's page runs them. */
export function shareActionsOf(session: Schemas["Session"], at: AsOf, person: Person): (typeof ACTIONS)[number][] {
  if (at !== undefined || !rightsIn(session.access, person).canManage) return [];
  return ACTIONS.filter(({ id }) => id === "link" || person.hasPeople);
}
