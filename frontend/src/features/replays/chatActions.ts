import { ReplayIcon, TestTube01Icon } from "@hugeicons/core-free-icons";
import type { Schemas } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import type { Person } from "~/lib/people";
import { rightsIn } from "~/lib/sharing";

const ACTIONS = [
  { id: "replay", label: "replays.lastTurn", icon: ReplayIcon },
  { id: "save", label: "saveAsTest.lastTurn", icon: TestTube01Icon },
] as const;

export type ReplayAction = (typeof ACTIONS)[number];

/** What can be done with a chat's last turn. The palette lists them, and the chat's page runs them. */
export function replayActionsOf(session: Schemas["Session"], at: AsOf, person: Person): readonly ReplayAction[] {
  const hasEndedTurn = session.chatMessageCount > 0 && session.status === "idle";
  return at === undefined && hasEndedTurn && rightsIn(session.access, person).canTakePart ? ACTIONS : [];
}
