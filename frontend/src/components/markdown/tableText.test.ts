import type { Tokens } from "marked";
import { expect, test } from "vitest";
import { parse } from "./parse";
import { tableAsCsv, tableAsMarkdown } from "./tableText";

const table = (text: string) => parse(text)[0] as Tokens.Table;

test("CSV is quoted, has no markup, and holds nothing that a spreadsheet would run", () => {
  for (const [cell, field] of [
    ["**1,440**", '"1,440"'],
    ['say "hi"<br>twice', '"say ""hi""\ntwice"'],
    ["`=SUM(A1)`", "'=SUM(A1)"],
    ["@name", "'@name"],
    ["-2+3", "'-2+3"],
    ["＝1", "'＝1"],
    ["a;=1+1", `"a;'=1+1"`],
    ["-3.5%", "-3.5%"],
    ["[潮汐](https://example.com)", "潮汐"],
  ]) {
    expect(tableAsCsv(table(`| h |\n|-|\n| ${cell} |`))).toBe(`h\r\n${field}`);
  }
});

test("Markdown keeps the alignment, the markup and the pipes in cells", () => {
  const source = "| a | b |\n| :--- | ---: |\n| `ls \\| wc` | **2** |";
  expect(tableAsMarkdown(table(source))).toBe(source);
});
