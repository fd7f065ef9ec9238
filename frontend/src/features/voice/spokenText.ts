// Turns a reply into prose that can be spoken.

import type { Token } from "marked";
import { unescaped } from "~/components/markdown/entities";
import { type MarkdownToken, parse } from "~/components/markdown/parse";

const spoken = (tokens: Token[] = []): string => (tokens as MarkdownToken[]).map(spokenToken).join("");

function spokenToken(token: MarkdownToken): string {
  switch (token.type) {
    case "code":
    case "footnote":
    case "hr":
    case "br":
    case "space":
      return "\n";
    case "codespan":
    case "escape":
    case "image":
      return token.text;
    case "html":
      return token.text.replace(/<[^>]*>/g, " ");
    case "maths":
      // TeX is no more speakable than code, but `x = 2` is.
      return /[\\{^_]/.test(token.text) ? " " : token.text;
    case "text":
      return token.tokens ? spoken(token.tokens) : unescaped(token.text).replace(/MEDIA:\S+/g, "");
    case "link":
      return token.text === token.href && URL.canParse(token.href)
        ? new URL(token.href).hostname
        : spoken(token.tokens);
    case "list":
      return `\n${token.items.map((item) => spoken(item.tokens)).join("\n")}\n`;
    case "table":
      return [token.header, ...token.rows]
        .map((row) => `${row.map((cell) => spoken(cell.tokens)).join(", ")}\n`)
        .join("");
    case "heading":
    case "paragraph":
      return `${spoken(token.tokens)}\n`;
    default:
      return "tokens" in token ? spoken(token.tokens) : "";
  }
}

/** One paragraph, item or table row on each line. */
export function spokenText(markdown: string): string {
  return spoken(parse(markdown))
    .split("\n")
    .map((line) => line.replace(/\s+/g, " ").trim())
    .filter(Boolean)
    .join("\n");
}

const BREAKS = [/^[\s\S]*(?:[.!?]\s|[。！？\n])/, /^[\s\S]*[\s,，、；]/];

/** Cuts after a sentence if it can, and else after a word. The first piece can be shorter, so that speech begins sooner. */
export function inPieces(text: string, limit: number, firstLimit = limit): string[] {
  const pieces: string[] = [];
  for (let rest = text; rest; ) {
    const room = pieces.length === 0 ? firstLimit : limit;
    const head = rest.slice(0, room).replace(/[\ud800-\udbff]$/, "");
    const piece = rest.length <= room ? rest : (BREAKS.map((end) => end.exec(head)?.[0]).find(Boolean) ?? head);
    pieces.push(piece.trim());
    rest = rest.slice(piece.length);
  }
  return pieces.filter(Boolean);
}
