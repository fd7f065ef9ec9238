import type { Schemas } from "./api/client";

interface Address {
  to: string;
  params?: Record<string, string>;
  search?: Record<string, string>;
}

interface Details {
  /** For a chat, the version to open. */
  sessionKey?: string | null;
  /** For a crew, the run to open. */
  dispatchId?: string | null;
}

/** Where a chat, card, crew, mission or job is shown. */
export function workAddress({ kind, id }: Schemas["Work"], { sessionKey, dispatchId }: Details = {}): Address {
  switch (kind) {
    case "chat":
      return { to: "/chat/$sessionKey", params: { sessionKey: sessionKey ?? id } };
    case "card":
      return { to: "/tasks/$id", params: { id } };
    case "crew":
      return dispatchId
        ? { to: "/dispatches/$id", params: { id: dispatchId } }
        : { to: "/crews/$crewId", params: { crewId: id } };
    case "mission":
      return { to: "/conductor", search: { mission: id } };
    case "job":
      return { to: "/jobs", search: { open: id } };
  }
}

/** A mission is named by its goal, which can be pages long. */
export function workName({ name }: { name: string }): string {
  return name.trim().slice(0, 200).split("\n")[0] ?? "";
}
