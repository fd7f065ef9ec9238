// Converts between a value in config.yaml and the text in its form field.

import { isRecord } from "~/lib/json";
import type { ConfigField } from "./fields";

const lines = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function asText(field: ConfigField, value: unknown): string {
  const { fallback } = field;
  if (fallback === "commands") {
    const line = ([name, entry]: [string, unknown]): string =>
      `${name}: ${isRecord(entry) ? (entry.command ?? entry.target) : entry}`;
    return Object.entries(isRecord(value) ? value : {})
      .map(line)
      .join("\n");
  }
  // Hermes reads a bare `off` as false, and writes that back.
  if (value === false && "choices" in field && field.choices?.includes("off")) return "off";
  return [value ?? []].flat().join("\n");
}

/** Null removes the key. */
export function fromText({ fallback }: ConfigField, text: string, old: unknown): unknown {
  if (!text.trim()) return null;
  if (fallback === "list") return lines(text);
  if (fallback === "names") return lines(text.replace(/[,，、]/g, "\n"));
  if (fallback !== "commands") return typeof fallback === "number" ? Number(text) : text.trim();

  const entry = (line: string): [string, object] => {
    const [, name = line, command = ""] = /^([^:]+):\s*(.*)$/.exec(line) ?? [];
    return [
      name.trim(),
      /^\/\w+( |$)/.test(command)
        ? { type: "alias", target: command, command: null }
        : { type: "exec", command, target: null },
    ];
  };

  const oldLines = lines(asText({ fallback }, old));
  const removed = oldLines.filter((line) => !lines(text).includes(line)).map((line) => [entry(line)[0], null]);

  return Object.fromEntries([
    ...removed,
    ...lines(text)
      .filter((line) => !oldLines.includes(line))
      .map(entry),
  ]);
}
