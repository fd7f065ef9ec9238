// Markdown as tokens. HTML is not recognised, so it stays text.

import { Marked, type MarkedToken, Tokenizer, type TokenizerExtension } from "marked";
import cjkFriendly from "marked-cjk-friendly";
import remend from "remend";

export type MarkdownToken =
  | MarkedToken
  | { type: "maths"; raw: string; text: string; display: boolean }
  | { type: "media"; raw: string; path: string };

/**
 * Patterns for formulas. A single `$` must touch the formula on its inner side, and the closing one must not be
 * followed by a digit, so that prices are not read as maths.
 */
const MATHS = [
  /^\$\$((?:\\.|[^$\\]){1,5000})\$\$(?!\$)/,
  /^\\\[([\s\S]{1,5000}?)\\\]/,
  /^\\\((.{1,1000}?)\\\)/,
  /^\$(?!\s)((?:\\.|[^$\\\n`]){1,1000}?)(?<![\s/:=_-])\$(?![\w{])/,
];

function maths(level: "block" | "inline"): TokenizerExtension {
  return {
    name: "maths",
    level,
    start: (source) => (level === "inline" ? source.match(/\$|\\[[(]/) : source.match(/\n(\$\$|\\\[)/))?.index,
    tokenizer: (source) => {
      for (const [kind, pattern] of MATHS.slice(0, level === "block" ? 2 : 4).entries()) {
        const [raw, text] = pattern.exec(source) ?? [];
        // `\[1\]` is more often a citation.
        if (raw && !/^\\\[\d+\\]$/.test(raw)) return { type: "maths", raw, text, display: kind < 2 };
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

// CommonMark needs a space beside emphasis that begins or ends in punctuation, and Chinese and Japanese have none.
const marked = new Marked(cjkFriendly(), {
  extensions: [maths("block"), maths("inline"), media],
  tokenizer: {
    html: () => undefined,
    // `false` leaves it to Marked. One tilde is a range, as in 3~5, and `[ERROR]: timeout` defines no link.
    del: (source) => (source.startsWith("~~") ? false : undefined),
    def: (source) => (/^ {0,3}\[[^\]^]+\]: *<?https?:/.test(source) ? false : undefined),
    url(source) {
      const bare = /^(https?:|www\.)[^\s\u3000-\u303f\uff00-\uffef“”]+/.exec(source)?.[0];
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
  const inRow = (row: string): string => row.replace(/`[^`]*`|\$[^\s$]+\$(?!\d)/g, escapePipes);
  return text.replace(/^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|(?![\s\S]))|^\|.*\|$/gm, (found, fence) =>
    fence ? found : inRow(found),
  );
}

/** If the text is still `streaming`, its unclosed markup is closed first. */
export function parse(text: string, streaming = false): MarkdownToken[] {
  const completed = streaming ? remend(withoutPartialTable(text), { linkMode: "text-only", katex: false }) : text;
  return marked.lexer(escapePipesInCells(completed)) as MarkdownToken[];
}

/** The addresses of all links, in order. */
export function linksIn(tokens: MarkdownToken[]): { url: string; title: string }[] {
  const links: { url: string; title: string }[] = [];
  marked.walkTokens(tokens, (token) => {
    if (token.type === "link") links.push({ url: token.href, title: token.text });
  });
  return links;
}
