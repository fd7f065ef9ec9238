import i18next from "i18next";
import type { Schemas } from "./api/client";

export interface Address {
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

/** Where a piece of work is shown. */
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
    case "replays":
      return { to: "/suites" };
    case "suite":
      return { to: "/suite-runs/$id", params: { id } };
    case "proposal":
      return { to: "/learning" };
    case "backups":
      return { to: "/settings/$section", params: { section: "storage" } };
  }
}

/** A mission is named by its goal, which can be pages long. The server gives replays no name. */
export function workName({ name, kind }: { name: string; kind?: Schemas["WorkKind"] }): string {
  if (kind === "replays" || kind === "backups") return i18next.t(`inbox.works.${kind}`);
  return name.trim().slice(0, 200).split("\n")[0] ?? "";
}
