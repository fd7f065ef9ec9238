const RIGHT_TO_LEFT = /^[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

/**
 * The direction of most of a block's words. The browser's `dir="auto"` goes by the first letter, which is wrong for an
 * Arabic sentence that begins with a product's name.
 */
export function directionOf(markdown: string): "ltr" | "rtl" {
  const prose = markdown.slice(0, 2000).replace(/`[^`]*`|https?:\S+|<\/?\w+>|\[(!\w+|x)\]/gi, " ");
  // Chinese and Japanese have no spaces, so each character counts as a word.
  const words = prose.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const lead = words.filter((word) => RIGHT_TO_LEFT.test(word)).length * 2 - words.length;
  return lead > 0 || (lead === 0 && RIGHT_TO_LEFT.test(words[0] ?? "")) ? "rtl" : "ltr";
}
