// The folder that a file browser shows, and the moment that it shows it at.

import type { AsOf } from "~/lib/asOf";

/** A worktree comes before a project, and a project before a profile's workspace. */
export interface FileScope {
  profile?: string;
  projectId?: string;
  worktreeId?: string;
  at?: AsOf;
}

/** The query parameters that name the folder. */
export function folderParams({ profile, projectId, worktreeId }: FileScope): Omit<FileScope, "at"> {
  if (worktreeId) return { worktreeId };
  return projectId ? { projectId } : { profile };
}

export function fileDraftKey({ profile, projectId, worktreeId }: FileScope, path: string): string {
  const id = worktreeId ?? projectId;
  return id ? `project-file/${id}/${path}` : `workspace/${profile}/${path}`;
}
