// A table as text for the clipboard.

import type { Tokens } from "marked";
import { unescaped } from "./entities";
import type { MarkdownToken } from "./parse";

const RULES = { left: ":---", center: ":---:", right: "---:" } as const;

export function tableAsMarkdown({ header, align, rows }: Tokens.Table): string {
  const sources = (cells: Tokens.TableCell[]): string[] => cells.map(({ text }) => text.replaceAll("|", "\\|"));
  const lines = [sources(header), align.map((side) => (side ? RULES[side] : "---")), ...rows.map(sources)];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function plainText(token: MarkdownToken): string {
  if (token.type === "br" || token.type === "html") return "\n";
  if ("tokens" in token && token.tokens) return (token.tokens as MarkdownToken[]).map(plainText).join("");
  if (token.type === "text") return unescaped(token.text);
  return "text" in token ? token.text : token.raw;
}

/** A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first. A signed number is safe. */
function withoutFormula(text: string): string {
  const isNumber = /^[+-][$€£¥]?\d[\d,.]*(e[+-]?\d+)?%?$/i.test(text);
  return /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(text) && !isNumber ? `'${text}` : text;
}

function csvField({ tokens }: Tokens.TableCell): string {
  const text = withoutFormula((tokens as MarkdownToken[]).map(plainText).join(""));
  // Some spreadsheets split at semicolons or tabs, even inside what was meant as one field.
  const guarded = text.replace(/([;\t\n] *)(?=[=@]|[+-][^\s\d])/g, "$1'");
  return /[",;\t\r\n]|^\s|\s$/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

/** As in RFC 4180, without the cells' markup. */
export function tableAsCsv({ header, rows }: Tokens.Table): string {
  return [header, ...rows].map((cells) => cells.map(csvField).join(",")).join("\r\n");
}
