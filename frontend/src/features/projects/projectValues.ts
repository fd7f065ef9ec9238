// A project's fields as its form holds them.

import type { Schemas } from "~/lib/api/client";
import type { Mode } from "~/lib/modes";
import type { Project } from "~/lib/projects";

export const FOLDER_SOURCES = ["existing", "new", "clone"] as const;

/** A folder's name can have 255 bytes, and a character takes up to four. */
const MAX_SUGGESTED_CHARACTERS = 60;

type TextField = "name" | "instructions" | "agentId" | "model" | "checkCommand" | "checkRetries" | "cloneUrl";

export interface ProjectValues extends Record<TextField, string> {
  source: (typeof FOLDER_SOURCES)[number];
  /** The project's folder or, if that is still to be made, its parent. */
  path: string;
  /** The name of the folder that is to be made. Empty for the suggested one. */
  folderName: string;
  mode: Mode | null;
}

export function valuesOf(project: Project | undefined): ProjectValues {
  return {
    source: "existing",
    path: project?.path ?? "",
    folderName: "",
    cloneUrl: "",
    name: project?.name ?? "",
    instructions: project?.instructions ?? "",
    agentId: project?.agentId ?? "",
    model: project?.model ?? "",
    mode: project?.mode ?? null,
    checkCommand: project?.checkCommand ?? "",
    checkRetries: String(project?.checkRetries ?? 2),
  };
}

function lastPart(path: string): string {
  return path.trim().split(/[/:]/).findLast(Boolean) ?? "";
}

export function suggestedFolderName({ source, cloneUrl, name }: ProjectValues): string {
  if (source === "clone") return lastPart(cloneUrl).replace(/\.git$/, "");
  return [...name.trim().replace(/[\s/]+/g, "-")].slice(0, MAX_SUGGESTED_CHARACTERS).join("");
}

export function folderOf(values: ProjectValues): string {
  const path = values.path.trim();
  if (values.source === "existing") return path;
  const name = values.folderName.trim() || suggestedFolderName(values);
  return name && `${(path || "~").replace(/\/+$/, "")}/${name}`;
}

export function suggestedName(values: ProjectValues): string {
  return lastPart(folderOf(values));
}

/** Without an embedded user name or token, so that the address can be kept in a draft. */
export function withoutCredentials(url: string): string {
  return url.replace(/^(\s*https?:\/\/)[^/]*@/i, "$1");
}

export function changedFields(changes: Partial<ProjectValues>): Schemas["ProjectFields"] {
  const { name, path, instructions, agentId, model, mode, checkCommand, checkRetries } = changes;
  const retries = checkRetries === undefined ? undefined : Number(checkRetries);
  return { name, path: path?.trim(), instructions, agentId, model, mode, checkCommand, checkRetries: retries };
}

export function newProjectFields(values: ProjectValues): Schemas["ProjectFields"] {
  return {
    ...changedFields(values),
    name: values.name.trim() || suggestedName(values),
    path: folderOf(values),
    createFolder: values.source === "new",
    cloneUrl: values.source === "clone" ? values.cloneUrl.trim() : undefined,
  };
}
