// What one line says about a tool call: its kind, what it was done to, and what came of it.

import type { Schemas } from "~/lib/api/client";
import { isRecord } from "~/lib/json";
import { mainArgument } from "./toolCalls";
import { parseToolResult } from "./toolResult";

type Call = Pick<Schemas["Tool"], "name" | "arguments" | "result">;

/** Hermes's tools, and the kinds by which an ACP agent's calls are named. */
const NAMES = {
  command: /^terminal$/,
  process: /^process$/,
  script: /^execute_code$/,
  read: /^(read_file|read)$/,
  write: /^write_file$/,
  edit: /^(patch|edit|delete|move)$/,
  search: /^(search_files|search)$/,
  webSearch: /^(web_search|x_search)$/,
  page: /^(web_extract|fetch)$/,
  browser: /^browser_/,
  vision: /^(vision|video)_analyze$/,
  memory: /^memory$/,
  chatSearch: /^(session|chat)_search$/,
  card: /^card_(list|read|create|move|comment)$/,
  skill: /^(skill_view|skill_manage|skills_list)$/,
  list: /^(todo|plan)$/,
  delegation: /^delegate_task$/,
  job: /^cronjob$/,
};

export type ToolKind = keyof typeof NAMES | "other";

export function kindOf({ name }: Pick<Call, "name">): ToolKind {
  return (Object.keys(NAMES) as (keyof typeof NAMES)[]).find((kind) => NAMES[kind].test(name)) ?? "other";
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function recordsIn(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function textIn(value: unknown): string {
  if (Array.isArray(value)) return value.map(textIn).filter(Boolean).join(", ");
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** Some ACP agents give a command as a list of words. */
export function commandOf({ command }: Record<string, unknown>): string {
  return Array.isArray(command) ? command.join(" ") : textIn(command);
}

/** A long path is cut at its end, so the file's name goes before its folder. */
function nameFirst(path: string): string {
  return path.length > 24 ? path.replace(/^(.+)\/([^/]+)$/, "$2 · $1") : path;
}

function subjectParts(call: Call): unknown[] {
  const given = fieldsOf(call.arguments);
  const path = given.path ?? given.file_path;
  switch (kindOf(call)) {
    case "command":
      return [commandOf(given)];
    case "process":
      return [given.action, given.data ?? given.session_id];
    case "script":
      return [textIn(given.code).match(/^(?!import |from ).*\S.*$/m)?.[0]];
    case "read":
    case "write":
    case "edit":
      return given.title
        ? [given.title]
        : [nameFirst(textIn(path)) || textIn(given.patch).match(/(?<=^\*\*\* ?\w+ File: ).+/gm)];
    case "search":
      return [given.pattern ?? given.query, given.file_glob, path !== "." && path];
    case "webSearch":
    case "chatSearch":
      return [given.query];
    case "page":
      return [given.url ?? given.urls];
    case "browser":
      return [
        call.name.replace("browser_", "").replaceAll("_", " "),
        given.url ?? given.ref ?? given.key ?? given.direction ?? given.question ?? given.expression ?? given.method,
        given.text,
      ];
    case "vision":
      return [given.question, !textIn(given.image_url).startsWith("data:") && (given.image_url ?? given.video_url)];
    case "memory":
      return [given, ...recordsIn(given.operations)].flatMap((one) => [one.action, one.content ?? one.old_text]);
    case "skill":
      return [given.action, given.name ?? given.category, given.file_path];
    case "list":
      return [recordsIn(given.todos ?? given.steps).map(({ content }) => content)];
    case "delegation":
      return [given.goal, ...recordsIn(given.tasks).map(({ goal }) => goal)];
    case "job":
      return [given.action, given.name ?? given.job_id ?? given.prompt, given.schedule];
    case "card":
      return [call.name.replace("card_", ""), given.title ?? given.card ?? given.query, given.column ?? given.text];
    case "other":
      return [given.title];
  }
}

/** The command, the pattern, the file, the address or the query. */
export function subjectOf(call: Call): string {
  const subject = subjectParts(call).map(textIn).filter(Boolean).join(" · ");
  return (subject || mainArgument(call.arguments)).slice(0, 300);
}

export type Outcome =
  | { unit: "exit" | "matches" | "files" | "results" | "lines"; count: number }
  | { unit: "diff"; added: number; removed: number };

function countChanges(diff: string): Outcome {
  const lines = diff.replace(/^--- .*\n\+\+\+ .*$/gm, "");
  return { unit: "diff", added: lines.match(/^\+/gm)?.length ?? 0, removed: lines.match(/^-/gm)?.length ?? 0 };
}

/** The one figure that says what came of a call, if it has one. */
export function outcomeOf(call: Call): Outcome | undefined {
  const kind = kindOf(call);
  if (call.result == null || kind === "other") return undefined;
  const result = fieldsOf(parseToolResult(call.result));
  const given = fieldsOf(call.arguments);
  const { exit_code: exit, total_count: total, diff, error } = result;
  // Hermes gives -1 for a command that never ran.
  if (typeof exit === "number" && exit > 0) return { unit: "exit", count: exit };
  if (error) return undefined;
  if (typeof diff === "string") return countChanges(diff);
  if (typeof total === "number") return { unit: given.target === "files" ? "files" : "matches", count: total };
  const found = kind === "webSearch" ? fieldsOf(result.data).web : kind === "chatSearch" && result.results;
  if (Array.isArray(found)) return { unit: "results", count: found.length };
  const content = kind === "write" ? given.content : kind === "read" && result.content;
  if (typeof content !== "string" || !content) return undefined;
  return { unit: "lines", count: content.replace(/\n(\d+\|)?$/, "").split("\n").length };
}
