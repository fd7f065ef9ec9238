// Splits a tool call into the parts that have a view of their own. Every other field is listed by its name.

import type { Schemas } from "~/lib/api/client";
import { isRecord } from "~/lib/json";
import { readToolResult } from "~/lib/tools/toolResult";
import { commandOf, fieldsOf, kindOf, recordsIn, textIn } from "~/lib/tools/toolSummary";

type Fields = Record<string, unknown>;

export interface Entry {
  title: string;
  url?: string;
  text: string;
  error?: string;
}

export type Section =
  | { view: "command" | "output" | "numbered" | "diff" | "markdown" | "error" | "note"; text: string }
  | { view: "code"; text: string; language: string }
  | { view: "matches"; files: { path: string; lines: string }[] }
  | { view: "entries"; entries: Entry[] }
  | { view: "checklist"; items: Fields[] }
  | { view: "fields"; of: "arguments" | "result"; value: unknown };

/** In a common tool's result these repeat what is shown, or tell the model how to read it. The raw call has them. */
const UNSHOWN_FIELDS = [
  "success",
  "matches_format",
  "usage_hint",
  "bytes_written",
  "dirs_created",
  "file_size",
  "files_modified",
  "resolved_path",
];

function isWorthShowing([name, value]: [string, unknown]): boolean {
  const isCleanLint = name === "lint" && ["ok", "skipped"].includes(textIn(fieldsOf(value).status));
  const isUnsetFlag = value === false && /^(is_|truncated$|stdout_truncated$)/.test(name);
  return !UNSHOWN_FIELDS.includes(name) && !isCleanLint && !isUnsetFlag;
}

function take(from: Fields, name: string): unknown {
  const value = from[name];
  delete from[name];
  return value;
}

/** A field of another type than expected stays where it is, and so is listed with the rest. */
function takeText(from: Fields, name: string): string {
  return typeof from[name] === "string" ? textIn(take(from, name)) : "";
}

function takeRecords(from: Fields, name: string): Fields[] {
  const value = from[name];
  return Array.isArray(value) && value.every(isRecord) ? recordsIn(take(from, name)) : [];
}

function replacement(before: string, after: string): string {
  const signed = (sign: string, text: string): string[] => (text ? text.split("\n").map((line) => sign + line) : []);
  return [...signed("-", before), ...signed("+", after)].join("\n");
}

/** The diff that the tool made, or else the change that it was asked for. */
function diffSection(given: Fields, result: Fields): Section {
  const asked = takeText(given, "patch") + replacement(takeText(given, "old_string"), takeText(given, "new_string"));
  return { view: "diff", text: takeText(result, "diff") || asked };
}

/** From five matches on, Hermes gives a text: each path on a line, with `  12: content` lines under it. */
function matchesSection(result: Fields): Section {
  const byPath = new Map<string, string[]>();
  const add = (path: string, line: string): void => void byPath.set(path, [...(byPath.get(path) ?? []), line]);
  for (const { path, line, content } of takeRecords(result, "matches")) add(textIn(path), `${line}|${content}`);
  let path = "";
  for (const row of takeText(result, "matches_text").split("\n")) {
    if (/^ {2}\d+:/.test(row)) add(path, row.replace(/^ {2}(\d+): ?/, "$1|"));
    else path = row;
  }
  return { view: "matches", files: [...byPath].map(([path, lines]) => ({ path, lines: lines.join("\n") })) };
}

function pagesSection(pages: Fields[]): Section {
  const entries = pages.map(({ url, title, description, content, error }) => ({
    title: textIn(title) || textIn(url),
    url: textIn(url),
    text: textIn(content ?? description),
    error: textIn(error),
  }));
  return { view: "entries", entries };
}

function delegationSection(given: Fields, result: Fields): Section {
  const tasks = takeRecords(given, "tasks");
  const goals = tasks.length > 0 ? tasks : [{ goal: takeText(given, "goal") }];
  const reports = takeRecords(result, "results");
  const entries = goals.map(({ goal, context }, index) => {
    const report = reports.find(({ task_index }) => task_index === index);
    const text = [context, report?.summary].map(textIn).filter(Boolean).join("\n\n");
    return { title: textIn(goal), text, error: textIn(report?.error) };
  });
  return { view: "entries", entries: entries.filter(({ title }) => title) };
}

/** Removes from `given` and `result` the fields that it shows. */
function ownSections(name: string, given: Fields, result: Fields): Section[] {
  const output = (field: string): Section => ({ view: "output", text: takeText(result, field) });
  switch (kindOf({ name })) {
    case "command":
      return [{ view: "command", text: commandOf({ command: take(given, "command") }) }, output("output")];
    case "process":
      return [{ view: "command", text: takeText(result, "command") }, output("output"), output("output_preview")];
    case "script":
      return [{ view: "code", text: takeText(given, "code"), language: "python" }, output("output")];
    case "read":
      return [{ view: "numbered", text: takeText(result, "content") }];
    case "write":
      return [
        { view: "code", text: takeText(given, "content"), language: /\.(\w+)$/.exec(textIn(given.path))?.[1] ?? "" },
      ];
    case "edit":
      return [diffSection(given, result), output("output")];
    case "search":
      return [matchesSection(result)];
    case "webSearch":
      return [
        pagesSection(Array.isArray(fieldsOf(result.data).web) ? recordsIn(fieldsOf(take(result, "data")).web) : []),
      ];
    case "page":
      return [pagesSection(takeRecords(result, "results"))];
    case "browser":
    case "vision":
      return [output("snapshot"), { view: "markdown", text: takeText(result, "analysis") }];
    case "memory":
      return [given, ...takeRecords(given, "operations")].map((change) => {
        const { old_text, content } = change;
        delete given.old_text;
        delete given.content;
        return { view: "diff", text: replacement(textIn(old_text), textIn(content)) };
      });
    case "chatSearch": {
      const entries = takeRecords(result, "results").map(({ title, when, session_id, snippet, preview }) => ({
        title: [title || session_id, when].map(textIn).filter(Boolean).join(" · "),
        text: textIn(snippet ?? preview).replace(/>>>|<<</g, ""),
      }));
      return [{ view: "entries", entries }];
    }
    case "skill": {
      const listed = takeRecords(result, "skills");
      const texts = [takeText(given, "content"), takeText(given, "file_content"), takeText(result, "content")];
      return [
        { view: "entries", entries: listed.map((one) => ({ title: textIn(one.name), text: textIn(one.description) })) },
        diffSection(given, result),
        ...texts.map((text): Section => ({ view: "output", text })),
      ];
    }
    case "list": {
      const asked = [...takeRecords(given, "todos"), ...takeRecords(given, "steps")];
      const whole = takeRecords(result, "todos");
      delete result.summary;
      return [{ view: "checklist", items: whole.length > 0 ? whole : asked }];
    }
    case "delegation":
      return [delegationSection(given, result)];
    case "job":
    case "card":
    case "other":
      return [];
  }
}

export function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.values(value).every(isBlank) : value == null || value === "";
}

export function sectionsOf(call: Pick<Schemas["Tool"], "name" | "arguments" | "result">): Section[] {
  const { value, note } = readToolResult(call.result ?? "");
  const given = { ...fieldsOf(call.arguments) };
  const result = { ...fieldsOf(value) };
  const own = ownSections(call.name, given, result);
  const error = takeText(result, "error");
  const rest = kindOf(call) === "other" ? result : Object.fromEntries(Object.entries(result).filter(isWorthShowing));

  const sections: Section[] = [
    { view: "fields", of: "arguments", value: isRecord(call.arguments) ? given : call.arguments },
    ...own,
    { view: "error", text: error },
    typeof value === "string"
      ? { view: "output", text: value }
      : { view: "fields", of: "result", value: isRecord(value) ? rest : value },
    { view: "note", text: note },
  ];
  return sections.filter(({ view: _, ...content }) => !isBlank({ ...content, of: null, language: null }));
}
