// What a tool call's arguments and result say about it.

import type { Schemas } from "~/lib/api/client";
import { isRecord } from "~/lib/json";
import { parseToolResult } from "./toolResult";

const MAIN_ARGUMENTS = ["command", "path", "query", "url", "goal", "code"];

/** The one argument that best says what a call does. */
export function mainArgument(values: unknown): string {
  const candidates = isRecord(values)
    ? [...MAIN_ARGUMENTS.map((name) => values[name]), ...Object.values(values)]
    : [values];
  return candidates.find((value) => typeof value === "string")?.slice(0, 200) ?? "";
}

export function isStoppedBySandbox({ result }: Schemas["Tool"]): boolean {
  const parsed = result?.includes('"sandbox"') && parseToolResult(result);
  return isRecord(parsed) && typeof parsed.sandbox === "string";
}
