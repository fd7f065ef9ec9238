// Markdown as tokens. HTML is not recognised, so it stays text.

import { Marked, type MarkedToken, Tokenizer, type TokenizerExtension } from "marked";
import cjkFriendly from "marked-cjk-friendly";
import remend from "remend";

export type Piece =
  | MarkedToken
  | { type: "maths"; raw: string; text: string; display: boolean }
  | { type: "media"; raw: string; path: string };

/** A lone `$` opens only before, and closes only after, something that is not a space, and never before a digit. So prices stay prices. */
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

/** Hermes's way to hand over a file: `MEDIA:` and a path, which is in quotes or else ends with an extension. */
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

/** A table is held back until it is known to be one, and a row until it is whole. */
function steady(text: string): string {
  const lines = text.split("\n");
  const last = lines.pop() ?? "";
  const rows = lines.length - 1 - lines.findLastIndex((line) => !/^\s*\|/.test(line));
  if (!/^\s*(\||$)/.test(last)) return text;
  return (rows === 1 ? lines.slice(0, -1) : lines).join("\n");
}

/** Models leave the pipes in a cell's code and maths unescaped, which would end the cell. */
function withPipesKept(text: string): string {
  const keep = (span: string): string => span.replace(/(?<!\\)\|/g, "\\|");
  const inRow = (row: string): string => row.replace(/`[^`]*`|\$[^\s$]+\$(?!\d)/g, keep);
  return text.replace(/^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|(?![\s\S]))|^\|.*\|$/gm, (found, fence) =>
    fence ? found : inRow(found),
  );
}

/** One that is still `growing` has its open marks closed. */
export function parse(text: string, growing = false): Piece[] {
  const whole = growing ? remend(steady(text), { linkMode: "text-only", katex: false }) : text;
  return marked.lexer(withPipesKept(whole)) as Piece[];
}

/** The addresses of all links, in order. */
export function linksIn(pieces: Piece[]): { url: string; title: string }[] {
  const links: { url: string; title: string }[] = [];
  marked.walkTokens(pieces, (token) => {
    if (token.type === "link") links.push({ url: token.href, title: token.text });
  });
  return links;
}
