import { expect, test } from "vitest";
import { inPieces, spokenText } from "./spokenText";

test("a reply is spoken without its Markdown signs or code blocks", () => {
  const reply = [
    "## The **plan**",
    "Run `make`,[^1] see [the docs](https://example.org/a) or https://example.org/b.",
    "```sh\nrm -rf build\n```",
    "- [x] one\n  - _two_",
    "| Port | Tide |\n|---|---|\n| Hull | 7 m |",
    "> Mind it.",
    "[^1]: A note.",
  ].join("\n\n");
  expect(spokenText(reply)).toBe(
    "The plan\nRun make, see the docs or example.org.\none\ntwo\nPort, Tide\nHull, 7 m\nMind it.",
  );
  expect(spokenText("```\nonly code\n```")).toBe("");
});

test("pieces end at sentences, and fit the limit even with no place to break", () => {
  expect(inPieces("One two. Three four. Five.", 20, 12)).toEqual(["One two.", "Three four. Five."]);
  expect(inPieces("你好。再见了。", 5)).toEqual(["你好。", "再见了。"]);
  expect(inPieces("😀😀😀", 3)).toEqual(["😀", "😀", "😀"]);
});
