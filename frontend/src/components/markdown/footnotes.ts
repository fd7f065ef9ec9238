// Footnotes: `[^label]` in the text, and `[^label]: the note` on a line of its own.

import type { Token, TokenizerExtension } from "marked";

export interface FootnoteToken {
  type: "footnote";
  raw: string;
  label: string;
  tokens: Token[];
}

export interface FootnoteMarkToken {
  type: "footnoteMark";
  raw: string;
  label: string;
  /** Undefined if there is no such note. */
  number?: number;
  /** The note's source, for a tooltip. */
  note?: string;
}

export interface FootnoteListToken {
  type: "footnoteList";
  raw: string;
  notes: { number: number; isCited: boolean; tokens: Token[] }[];
}

const NOTE = /^ {0,3}\[\^([^\]\s]{1,100})\][:：][ \t]*([^\n]*(?:\n+(?: {2,}|\t)(?!\[\^)[^\n]*)*)/;

export const footnote: TokenizerExtension = {
  name: "footnote",
  level: "block",
  start: (source) => source.match(/\n {0,3}\[\^[^\]\s]{1,100}\][:：]/)?.index,
  tokenizer(source): FootnoteToken | undefined {
    const [raw, label, text = ""] = NOTE.exec(source) ?? [];
    if (!raw || !label) return undefined;
    const tokens = this.lexer.blockTokens(text.replace(/^( {2,4}|\t)/gm, ""), []);
    return { type: "footnote", raw, label: label.toLowerCase(), tokens };
  },
};

export const footnoteMark: TokenizerExtension = {
  name: "footnoteMark",
  level: "inline",
  start: (source) => source.match(/\[\^/)?.index,
  tokenizer(source): FootnoteMarkToken | undefined {
    const [raw, label] = /^\[\^([^\]\s]{1,100})\]/.exec(source) ?? [];
    return raw && label ? { type: "footnoteMark", raw, label: label.toLowerCase() } : undefined;
  },
};

/** Numbers the marks in reading order, and lists the notes. A note that nothing cites is kept, after the others. */
export function numberFootnotes(marks: FootnoteMarkToken[], notes: FootnoteToken[]): FootnoteListToken[] {
  if (notes.length === 0) return [];
  const byLabel = new Map<string, Token[]>();
  for (const { label, tokens } of notes) byLabel.set(label, [...(byLabel.get(label) ?? []), ...tokens]);
  const cited = new Set(marks.map(({ label }) => label).filter((label) => byLabel.has(label)));
  const order = [...new Set([...cited, ...byLabel.keys()])];
  for (const mark of marks.filter(({ label }) => cited.has(label))) {
    mark.number = order.indexOf(mark.label) + 1;
    mark.note = byLabel.get(mark.label)?.[0]?.raw;
  }
  const listed = order.map((label, index) => ({
    number: index + 1,
    isCited: cited.has(label),
    tokens: byLabel.get(label) ?? [],
  }));
  return [{ type: "footnoteList", raw: notes.map(({ raw }) => raw).join("\n"), notes: listed }];
}
