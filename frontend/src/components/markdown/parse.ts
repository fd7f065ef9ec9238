// Markdown as tokens. HTML stays text, apart from the few bare tags in `extensions.ts`.

import { Marked, type MarkedToken, type Token, Tokenizer, type TokenizerExtension } from "marked";
import cjkFriendly from "marked-cjk-friendly";
import remend from "remend";
import { type DetailsToken, details, nestedFence, type StyledToken, styled } from "./extensions";
import {
  type FootnoteListToken,
  type FootnoteMarkToken,
  type FootnoteToken,
  footnote,
  footnoteMark,
  numberFootnotes,
} from "./footnotes";

const ALERT = /^\[!(note|tip|important|warning|caution)\][ \t]*\n?/i;

export type AlertKind = "note" | "tip" | "important" | "warning" | "caution";

export type MarkdownToken =
  | MarkedToken
  | DetailsToken
  | StyledToken
  | FootnoteToken
  | FootnoteMarkToken
  | FootnoteListToken
  | { type: "alert"; raw: string; kind: AlertKind; tokens: Token[] }
  | { type: "maths"; raw: string; text: string; display: boolean }
  | { type: "media"; raw: string; path: string };

/**
 * Patterns for formulas. A single `$` must touch the formula on its inner side, and the closing one must not be
 * followed by a digit, so that prices are not read as maths.
 */
const MATHS = [
  /^\$\$((?:\\.|[^$\\]){1,5000})\$\$(?!\$)/,
  /^\\\[([\s\S]{1,5000}?)\\\]/,
  /^(\\begin\{((?:equation|align|alignat|gather)\*?|aligned|cases|[pbvBV]?matrix)\}[\s\S]{1,5000}?\\end\{\2\})/,
  /^\$`([^`\n]{1,1000})`\$/,
  /^\\\((.{1,1000}?)\\\)/,
  /^\$(?!\s)((?:\\.|[^$\\\n`]){1,1000}?)(?<![\s/:=_-])\$(?![\w{])/,
];

/** How many of `MATHS`, from the first, are set on a line of their own. */
const DISPLAY_KINDS = 3;

function maths(level: "block" | "inline"): TokenizerExtension {
  return {
    name: "maths",
    level,
    start: (source) =>
      (level === "inline" ? source.match(/\$|\\[[(]|\\begin\{/) : source.match(/\n(\$\$|\\\[|\\begin\{)/))?.index,
    tokenizer: (source) => {
      for (const [kind, pattern] of MATHS.slice(0, level === "block" ? DISPLAY_KINDS : undefined).entries()) {
        const [raw, text] = pattern.exec(source) ?? [];
        // `\[1\]` is more often a citation.
        if (raw && !/^\\\[\d+\\]$/.test(raw)) return { type: "maths", raw, text, display: kind < DISPLAY_KINDS };
      }
      return undefined;
    },
  };
}

/** Hermes attaches a file by writing `MEDIA:` and a path. The path is either quoted or ends with an extension. */
const media: TokenizerExtension = {
  name: "media",
  level: "inline",
  start: (source) => source.match(/MEDIA:/)?.index,
  tokenizer(source) {
    const found =
      /^MEDIA:(?: ?(["'`])([^"'`\n]{1,1000})\1|(?: (?=[/~]))?(\S[^\n]{0,1000}?\.\w{1,8})(?![\w/-]|\.\w))/.exec(source);
    const path = found?.[2] ?? found?.[3];
    return found && path && !/^https?:/.test(path) ? { type: "media", raw: found[0], path } : undefined;
  },
};

/** GitHub's alerts: a quotation whose first line is `[!NOTE]` or its like. */
const alert: TokenizerExtension = {
  name: "alert",
  level: "block",
  tokenizer(source) {
    const raw = /^ {0,3}> ?\[![^\n]*(?:\n {0,3}>[^\n]*)*/.exec(source)?.[0];
    const text = raw?.replace(/^ {0,3}> ?/gm, "") ?? "";
    const kind = ALERT.exec(text)?.[1]?.toLowerCase();
    if (!raw || !kind) return undefined;
    return { type: "alert", raw, kind, tokens: this.lexer.blockTokens(text.replace(ALERT, ""), []) };
  },
};

/** An address ends at punctuation of any script, and where a sentence without spaces goes on after its Latin letters. */
const ADDRESS_END =
  /[\s\u3000-\u303f\uff00-\uffef“”‘’«»…—،؛؟।]|(?<=[a-zA-Z]{2})[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]|$/u;

// CommonMark needs a space beside emphasis that begins or ends in punctuation, and Chinese and Japanese have none.
const marked = new Marked(cjkFriendly(), {
  extensions: [maths("block"), maths("inline"), media, alert, details, styled, nestedFence, footnote, footnoteMark],
  tokenizer: {
    html: () => undefined,
    // `false` leaves it to Marked. One tilde is a range, as in 3~5, and `[ERROR]: timeout` defines no link.
    del: (source) => (source.startsWith("~~") ? false : undefined),
    def: (source) =>
      /^ {0,3}\[[^\]^]+\]: *<?(https?:|mailto:|\.{0,2}\/|#|[\w/-]+\.\w+\s)/.test(source) ? false : undefined,
    url(source) {
      const bare = /^(https?:|www\.)/.test(source) && source.slice(0, source.search(ADDRESS_END));
      return bare ? Tokenizer.prototype.url.call(this, bare) : false;
    },
    // A table's cell has no other way to break a line.
    tag: (source) => {
      const raw = /^<br ?\/?>/i.exec(source)?.[0];
      return raw ? { type: "html", raw, text: raw, inLink: false, inRawBlock: false, block: false } : undefined;
    },
  },
});

/**
 * While text streams, hides an unfinished table row, and a header row whose separator has not arrived, so that the
 * table does not flicker.
 */
function withoutPartialTable(text: string): string {
  const lines = text.split("\n");
  const last = lines.pop() ?? "";
  const rows = lines.length - 1 - lines.findLastIndex((line) => !/^\s*\|/.test(line));
  if (!/^\s*(\||$)/.test(last)) return text;
  return (rows === 1 ? lines.slice(0, -1) : lines).join("\n");
}

/** Models leave the pipes in a cell's code and maths unescaped, which would end the cell. */
function escapePipesInCells(text: string): string {
  const escapePipes = (span: string): string => span.replace(/(?<!\\)\|/g, "\\|");
  const inRow = (row: string): string =>
    row.replace(/`[^`]*`|\\\(.*?\\\)|\$[^\s$]+\$(?!\d)|\$(?![\s\d])[^$]*[^\s$|]\$(?!\w)/g, escapePipes);
  return text.replace(/^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|(?![\s\S]))|^\|.*\|$/gm, (found, fence) =>
    fence ? found : inRow(found),
  );
}

function allTokens(tokens: MarkdownToken[]): MarkdownToken[] {
  const all: MarkdownToken[] = [];
  marked.walkTokens(tokens, (token) => void all.push(token as MarkdownToken));
  return all;
}

/** Moves footnotes to the end, and drops the definitions that links have used. Numbered ones are a list of sources. */
function withReferencesResolved(tokens: MarkdownToken[]): MarkdownToken[] {
  const all = allTokens(tokens);
  const used = new Set(
    all.flatMap((token) =>
      (token.type === "link" || token.type === "image") && token.raw.endsWith("]") ? token.href : [],
    ),
  );
  const marks = all.filter((token) => token.type === "footnoteMark");
  const notes = all.filter((token) => token.type === "footnote");
  const shown = tokens.filter((token) => token.type !== "def" || !used.has(token.href) || /^\d+$/.test(token.tag));
  return [...shown, ...numberFootnotes(marks, notes)];
}

/** If the text is still `streaming`, its unclosed markup is closed first. */
export function parse(text: string, streaming = false): MarkdownToken[] {
  const completed = streaming ? remend(withoutPartialTable(text), { linkMode: "text-only", katex: false }) : text;
  const tokens = marked.lexer(escapePipesInCells(completed)) as MarkdownToken[];
  return /\][:：]/.test(text) ? withReferencesResolved(tokens) : tokens;
}

/** The addresses of all links, in order. */
export function linksIn(tokens: MarkdownToken[]): { url: string; title: string }[] {
  return allTokens(tokens).flatMap((token) => (token.type === "link" ? { url: token.href, title: token.text } : []));
}
