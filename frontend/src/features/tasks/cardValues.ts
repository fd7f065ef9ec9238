// A card's fields as a form holds them.

import type { Schemas } from "~/lib/api/client";
import type { Mode } from "~/lib/modes";
import type { Column, Task } from "./queries";

export interface CardValues
  extends Record<"title" | "description" | "assignee" | "dueDate" | "tags" | "sourceLinks", string> {
  column: Column;
  priority: Task["priority"];
  mode: Mode | null;
  projectId: string | null;
  /** Null for a worktree wherever the project can have one. */
  worktree: boolean | null;
}

export function valuesOf(task: Task | Schemas["TaskFields"] | undefined): CardValues {
  return {
    title: task?.title ?? "",
    description: task?.description ?? "",
    column: task?.column ?? "backlog",
    priority: task?.priority ?? "medium",
    assignee: task?.assignee ?? "",
    dueDate: task?.dueDate?.slice(0, 10) ?? "",
    mode: task?.mode ?? null,
    projectId: task?.projectId ?? null,
    worktree: task?.worktree ?? null,
    tags: task?.tags?.join(", ") ?? "",
    sourceLinks: task?.sourceLinks?.join(" ") ?? "",
  };
}

export function fieldsOf({ tags, sourceLinks, ...rest }: Partial<CardValues>): Schemas["TaskFields"] {
  const filled = (items?: string[]): string[] | undefined => items?.filter((item) => item.trim());
  return { ...rest, tags: filled(tags?.split(/[,，]/)), sourceLinks: filled(sourceLinks?.split(/\s+/)) };
}
