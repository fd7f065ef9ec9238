import { expect, test } from "vitest";
import { directionOf } from "./direction";
import { linksIn, parse } from "./parse";

const blocks = (text: string) => parse(text).filter(({ type }) => type !== "space");
const count = (text: string, type: string) => JSON.stringify(parse(text)).split(`"type":"${type}"`).length - 1;

test("footnotes are numbered as they are cited, and none is lost", () => {
  const text = "B[^b]，A[^甲] and `[^b]`, [^a-z].\n[^甲]: First\n    goes on\n[^b]: https://b.example\n[^c]: Uncited";
  expect(parse(text)[0]).toMatchObject({
    tokens: [{}, { number: 1 }, {}, { number: 2 }, {}, { type: "codespan" }, {}, { raw: "[^a-z]" }, {}],
  });
  expect(parse(text).at(-1)).toMatchObject({
    notes: [{ tokens: [{ text: "https://b.example" }] }, { tokens: [{ text: "First\ngoes on" }] }, { isCited: false }],
  });
});

test("details nest, hold Markdown, and end at their own tag", () => {
  const inner = "<details open><summary>In</summary>x</details>";
  const text = `Before\n<details>\n<summary><b>Out</b></summary>\n\n\`</details>\`\n\n${inner}\n</details>\n\nAfter`;
  expect(blocks(text).map(({ type }) => type)).toEqual(["paragraph", "details", "paragraph"]);
  expect(count(text, "details")).toBe(2);
  expect(count("<details>\n    <summary>S</summary>\n    - a\n    - b\n</details>", "list")).toBe(1);
  expect(count('<details ontoggle="x()">a</details>', "details")).toBe(0);
});

test("only bare, paired tags and real highlights are styled", () => {
  for (const text of ["H<sub>2</sub>O", "<KBD>Ctrl</KBD>", "a ==big deal== b", "这是==重点==内容"]) {
    expect(count(text, "styled"), text).toBe(1);
  }
  for (const text of ["x==1 or y==2", "a == b == c", "Vec<u> or <b>", '<b onclick="x()">a</b>', "<script>a</script>"]) {
    expect(count(text, "styled"), text).toBe(0);
  }
});

test("alerts, reference links, samples of Markdown and LaTeX environments are read", () => {
  expect(blocks("> [!WARNING]\n> Mind **this**")).toMatchObject([
    { kind: "warning", tokens: [{ text: "Mind **this**" }] },
  ]);
  expect(blocks("> [!other] a")).toMatchObject([{ type: "blockquote" }]);
  expect(blocks("See [it][d].\n\n[d]: https://a.example\n[e]: https://b.example")).toMatchObject([{}, { tag: "e" }]);
  expect(blocks("```markdown\n# A\n```js\n1\n```\nB\n```\nAfter")).toMatchObject([
    { type: "code", text: "# A\n```js\n1\n```\nB" },
    { text: "After" },
  ]);
  expect(count("```md\na\n```\n\n```js\n1\n```", "code")).toBe(2);
  for (const text of ["So\n\\begin{align}\na &= b \\\\\nc\n\\end{align}", "$`a_1`$", "| a |\n|-|\n| $P(A | B)$ |"]) {
    expect(count(text, "maths"), text).toBe(1);
  }
  expect(blocks("| a | b |\n|-|-|\n| US$ 5 | 6$ |")).toMatchObject([{ rows: [[{ text: "US$ 5" }, { text: "6$" }]] }]);
});

test("an address ends where the sentence goes on, in any script", () => {
  for (const [text, url] of [
    ["见https://a.example/docs了解更多", "https://a.example/docs"],
    ["（https://a.example/wiki/北京）", "https://a.example/wiki/北京"],
    ["https://a.example에서", "https://a.example"],
    ["https://a.example، ثم", "https://a.example"],
  ] as const) {
    expect(linksIn(parse(text)).map((link) => link.url)).toEqual([url]);
  }
});

test("a block runs the way that most of its words do", () => {
  expect(["React هي مكتبة لبناء الواجهات", "- שלום `a b c`", "שלום means peace", "42"].map(directionOf)).toEqual([
    "rtl",
    "rtl",
    "ltr",
    "ltr",
  ]);
});
