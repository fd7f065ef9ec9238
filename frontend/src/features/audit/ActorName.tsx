import type { ReactNode } from "react";
import type { Schemas } from "~/lib/api/client";
import { usePerson } from "~/lib/people";

/** Who caused an event, once there is more than one person, unless its sentence says so. */
export function ActorName({ entry: { actorName, sentence } }: { entry: Schemas["AuditEntry"] }): ReactNode {
  return (
    usePerson().hasPeople &&
    actorName &&
    !sentence.startsWith(actorName) && (
      <span className="inline-block max-w-40 truncate rounded bg-card2 px-1.5 align-bottom font-sans text-muted text-xs">
        {actorName}
      </span>
    )
  );
}
