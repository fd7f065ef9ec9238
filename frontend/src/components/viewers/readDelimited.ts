// Reads CSV and TSV. Cells stay as they were written: no number or date is interpreted.

import Papa from "papaparse";
import { decodeText, isMisread } from "./decodeText";
import { limitedSheet, MAX_ROWS, type Sheet } from "./sheets";

export interface DelimitedFile {
  sheet: Sheet;
  isMisread: boolean;
  /** The first row in which a quotation mark is unclosed or misplaced, from 1. */
  badQuoteRow?: number;
}

const DELIMITERS = ["\t", ";", ",", "|"];
const SAMPLE_ROWS = 50;

/** The delimiter that gives the most rows the same width. Papa Parse's own guess is misled by a title above the header. */
function guessDelimiter(text: string): string | undefined {
  const score = (delimiter: string): number => {
    const { data, errors } = Papa.parse<string[]>(text.slice(0, 100_000), { delimiter, preview: SAMPLE_ROWS });
    const widths = data.map((row) => row.length).filter((width) => width > 1);
    const sameWidth = Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
    return sameWidth - (sameWidth > 0 && errors.length > 0 ? 0.5 : 0);
  };
  const scores = DELIMITERS.map(score);
  return Math.max(...scores) > 0 ? DELIMITERS[scores.indexOf(Math.max(...scores))] : undefined;
}

export function readDelimited(bytes: ArrayBuffer): DelimitedFile {
  const whole = decodeText(bytes).replace(/\r\n?/g, "\n");
  // Excel takes a first line such as `sep=;` to name the delimiter.
  const [hint = "", named] = /^sep=(.)\n/i.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  const delimiter = named ?? guessDelimiter(text) ?? ",";
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n", preview: MAX_ROWS + 2 });
  if (data.at(-1)?.join() === "") data.pop();
  const badRow = errors.find(({ type }) => type === "Quotes")?.row;
  return {
    sheet: limitedSheet("", data, String),
    isMisread: isMisread(text),
    badQuoteRow: badRow === undefined ? undefined : badRow + 1,
  };
}
