// The blocks and spans that models write beyond GitHub's Markdown. A tag is known only by its name and takes no
// attributes, so no HTML is ever passed on.

import type { Token, TokenizerExtension } from "marked";

export interface DetailsToken {
  type: "details";
  raw: string;
  startsOpen: boolean;
  summary: Token[];
  tokens: Token[];
}

export interface StyledToken {
  type: "styled";
  raw: string;
  element: string;
  tokens: Token[];
}

const DETAILS_START = /^ {0,3}<details( open(?:="\w*")?)?>\s*(?:<summary>([\s\S]{0,1000}?)<\/summary>)?/i;
/** Code is matched too, so that a tag inside it is passed over. */
const DETAILS_TAGS = /^ *(`{3,}|~{3,})[\s\S]*?^ *\1|`[^`\n]+`|<(\/?)details(?: [^>\n]*)?>/gim;

/** Without its closing tag, as while it streams, it takes the rest of the text. */
function detailsBody(source: string): { body: string; length: number } {
  let depth = 1;
  for (const { 0: tag, 2: slash, index } of source.matchAll(DETAILS_TAGS)) {
    if (slash !== undefined) depth += slash ? -1 : 1;
    if (depth === 0) return { body: source.slice(0, index), length: index + tag.length };
  }
  return { body: source, length: source.length };
}

/** Models indent a tag's content as in HTML, which Markdown would read as code. */
function dedent(text: string): string {
  const indent = Math.min(...(text.match(/^ *(?=\S)/gm) ?? [""]).map((spaces) => spaces.length));
  return text.replace(new RegExp(`^ {${indent}}`, "gm"), "");
}

export const details: TokenizerExtension = {
  name: "details",
  level: "block",
  childTokens: ["summary", "tokens"],
  start: (source) => source.match(/\n {0,3}<details[ >]/i)?.index,
  tokenizer(source): DetailsToken | undefined {
    const [opening, open, summary = ""] = DETAILS_START.exec(source) ?? [];
    if (!opening) return undefined;
    const head = opening.trimEnd().length;
    const { body, length } = detailsBody(source.slice(head));
    return {
      type: "details",
      raw: source.slice(0, head + length),
      startsOpen: !!open,
      summary: this.lexer.inline(summary.trim()),
      tokens: this.lexer.blockTokens(dedent(body).trim(), []),
    };
  },
};

const STYLE_NAMES = "sub|sup|kbd|mark|b|strong|i|em|u|ins|s|del|small|code";
const STYLE_START = new RegExp(`<(?:${STYLE_NAMES})>|==`, "i");
const STYLE_TAG = new RegExp(`^<(${STYLE_NAMES})>([\\s\\S]{1,1000}?)</\\1>`, "i");
const HIGHLIGHT = /^==(?![\s=])([^\n]{1,1000}?)(?<![\s=])==(?![\w=])/;

export const styled: TokenizerExtension = {
  name: "styled",
  level: "inline",
  start: (source) => source.match(STYLE_START)?.index,
  tokenizer(source, before): StyledToken | undefined {
    const [tag, element, content] = STYLE_TAG.exec(source) ?? [];
    if (tag && element && content) {
      return { type: "styled", raw: tag, element: element.toLowerCase(), tokens: this.lexer.inlineTokens(content) };
    }
    const [raw, marked] = HIGHLIGHT.exec(source) ?? [];
    // `x==1` is a comparison.
    if (!raw || !marked || /[\w=)\]]/.test(before.at(-1)?.raw.at(-1) ?? "")) return undefined;
    return { type: "styled", raw, element: "mark", tokens: this.lexer.inlineTokens(marked) };
  },
};

/** A Markdown sample whose own code blocks have fences as long as the one around it. */
export const nestedFence: TokenizerExtension = {
  name: "nestedFence",
  level: "block",
  tokenizer(source) {
    const [opening, lang] = /^```(markdown|md) *\n/i.exec(source) ?? [];
    if (!opening) return undefined;
    const rest = source.slice(opening.length);
    let isInInner = false;
    for (const { 0: fence, 1: info, index } of rest.matchAll(/^ *```([^`\s]*)[^`\n]*$/gm)) {
      if (!info && !isInInner) {
        const text = rest.slice(0, index);
        return { type: "code", raw: opening + text + fence, lang, text: text.replace(/\n$/, "") };
      }
      isInInner = !!info;
    }
    return undefined;
  },
};
