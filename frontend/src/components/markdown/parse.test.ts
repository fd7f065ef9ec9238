import { expect, test } from "vitest";
import { type MarkdownToken, parse } from "./parse";

const formulas = (text: string) => JSON.stringify(parse(text)).match(/"type":"maths"/g)?.length ?? 0;

test("prices and shell variables are not maths, and formulas are", () => {
  for (const text of ["from $1,000 to $95", "$5-$10", "5$ or 6$", "$HOME/$USER", "`$a$`", "see \\[1\\]"]) {
    expect(formulas(text), text).toBe(0);
  }
  for (const text of ["so $x^2$.", "$$\na\n=\nb\n$$", "it is \\(a_1\\)", "Then:\n\\[\nx\n\\]"]) {
    expect(formulas(text), text).toBe(1);
  }
});

test("a fence inside a longer one is part of one block", () => {
  expect([...parse("````md\n```js\n1\n```\n````")]).toMatchObject([{ type: "code", text: "```js\n1\n```" }]);
});

test("a table that is being written is never shown as anything else, and never shrinks", () => {
  const whole = "Look:\n\n| a | b |\n|---|---|\n| 1 | **2** |\n| 3 | 4 |\n\nDone";
  let rows = -1;
  for (let length = 0; length <= whole.length; length += 1) {
    const tokens = parse(whole.slice(0, length), true);
    expect(tokens.filter((token) => token.type !== "table" && token.raw.includes("|"))).toEqual([]);
    const now = tokens.find((token) => token.type === "table")?.rows.length ?? -1;
    expect(now).toBeGreaterThanOrEqual(rows);
    rows = now;
  }
  expect(rows).toBe(2);
});

test("ranges, labels, pipes in code, and Chinese punctuation lose nothing", () => {
  const inline = (text: string) =>
    (parse(text)[0] as { tokens: { type: string; raw: string }[] }).tokens.map(({ type, raw }) => `${type} ${raw}`);
  for (const text of ["3~5 days or 7~9 days", "[ERROR]: timeout", "$$ (cheap) or $$$"]) {
    expect(inline(text)).toEqual([`text ${text}`]);
  }
  expect(inline("**注意：**这是**“引号”**后")).toEqual([
    "strong **注意：**",
    "text 这是",
    "strong **“引号”**",
    "text 后",
  ]);
  expect(inline("https://example.com/a，然后")).toEqual(["link https://example.com/a", "text ，然后"]);
  expect(parse("| a | b |\n|-|-|\n| `ls | wc` | counts |")[0]).toMatchObject({
    rows: [[{ text: "`ls | wc`" }, { text: "counts" }]],
  });
  expect(parse("```\n| `a|b` |\n```")[0]).toMatchObject({ text: "| `a|b` |" });
});

test("a file is handed over by its path, with or without spaces and quotes", () => {
  const paths = (text: string) => [...JSON.stringify(parse(text)).matchAll(/"path":"(.*?)"/g)].map((found) => found[1]);
  expect(paths("Here:\nMEDIA:/w/my_tide_chart.v2.png\nand MEDIA: /w/a.b/潮 汐.pdf, MEDIA:'out/no ending'.")).toEqual([
    "/w/my_tide_chart.v2.png",
    "/w/a.b/潮 汐.pdf",
    "out/no ending",
  ]);
  expect(paths("SOCIAL MEDIA: see a.com `MEDIA:a.png` MEDIA:https://example.com/a.png")).toEqual([]);
});

test("emphasis that touches Chinese or Japanese shows none of its marks", () => {
  const marked = (tokens: MarkdownToken[]): string =>
    tokens
      .map((token) => {
        const inner = "tokens" in token && token.tokens ? marked(token.tokens as MarkdownToken[]) : token.raw;
        return ["strong", "em", "del"].includes(token.type) ? `<${token.type} ${inner}>` : inner;
      })
      .join("");
  for (const [text, shown] of [
    ["这是**“重点”**内容", "这是<strong “重点”>内容"],
    ["请看*《书名》*一书", "请看<em 《书名》>一书"],
    ["これは**「強調」**です", "これは<strong 「強調」>です"],
    ["**Note:**请先备份", "<strong Note:>请先备份"],
    ["使用**`ls`**命令", "使用<strong `ls`>命令"],
    ["他说***“都要”***吧", "他说<em <strong “都要”>>吧"],
    ["**外层*（内层）*外层。**后", "<strong 外层<em （内层）>外层。>后"],
    ["原价~~（十元）~~五元", "原价<del （十元）>五元"],
    ["a * b * c, 2*(3+4)*5", "a * b * c, 2*(3+4)*5"],
  ] as const) {
    expect(marked(parse(text))).toBe(shown);
  }
});
