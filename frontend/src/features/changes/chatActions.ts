import { Backward02Icon, FileEditIcon, Folder01Icon } from "@hugeicons/core-free-icons";
import type { Schemas } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import type { Person } from "~/lib/people";
import { rightsIn } from "~/lib/sharing";

const ACTIONS = [
  { id: "changes", label: "changes.pane.showChanges", icon: FileEditIcon },
  { id: "files", label: "changes.pane.showFiles", icon: Folder01Icon },
  { id: "rewind", label: "rewind.lastTurn", icon: Backward02Icon },
] as const;

/** A chat's actions on its folder. The palette lists them, and the chat's page runs them. */
export function folderActionsOf(session: Schemas["Session"], at: AsOf, person: Person): (typeof ACTIONS)[number][] {
  const canRewind = at === undefined && session.chatMessageCount > 0 && rightsIn(session.access, person).canTakePart;
  return ACTIONS.filter(({ id }) => id !== "rewind" || canRewind);
}
