import type { Schemas } from "~/lib/api/client";

export type ChangeList = Schemas["ChangeList"];
export type ChangedFile = Schemas["ChangedFile"];
export type ChangedSide = Schemas["ChangedSide"];

/** Where the contents that no checkpoint holds are: in this project's repository, or in its folder or worktree. */
export interface ContentScope {
  projectId?: string;
  worktreeId?: string;
}
