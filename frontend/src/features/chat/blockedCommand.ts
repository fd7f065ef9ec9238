// Recognises a confined program's command that the sandbox may have stopped. Such a program reports only what failed.

import type { Schemas } from "~/lib/api/client";
import { isRecord } from "~/lib/json";
import { outcomeOf } from "~/lib/tools/toolSummary";

const SIGNS =
  /permission denied|operation not permitted|read-only file system|\b(EACCES|EPERM|EROFS)\b|network is unreachable|could not resolve host|failure in name resolution/i;

function quoted(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The whole command, or undefined if this is not such a call. Some agents give a command as a list of words. */
export function blockedCommand(tool: Schemas["Tool"]): string | undefined {
  const command = isRecord(tool.arguments) ? tool.arguments.command : undefined;
  if (!command || !tool.result || !SIGNS.test(tool.result)) return undefined;
  if (!tool.failed && outcomeOf(tool)?.unit !== "exit") return undefined;
  if (typeof command === "string") return command;
  return Array.isArray(command) && command.length > 0 ? command.map(String).map(quoted).join(" ") : undefined;
}
