import { expect, test } from "vitest";
import { linksIn, parse } from "~/components/markdown/parse";
import { anchorOf, PAGES, targetOf, textOf } from "./pages";

const files = Object.keys(import.meta.glob("@repository/docs/*.md")).map((path) => path.replace(/.*\/|\.md$/g, ""));

test("the README lists every page but the Help screen's", () => {
  expect([...PAGES.map(({ name }) => name), "help", "help.zh-CN"].sort()).toEqual(files.sort());
});

test.each(files)("each link in %s leads to a page and a heading that exist", (name) => {
  const targets = linksIn(parse(textOf(name) ?? "")).flatMap(({ url }) => targetOf(url) ?? []);
  const broken = targets.filter(({ page = name, hash }) => {
    const headings = parse(textOf(page) ?? "").flatMap((token) =>
      token.type === "heading" ? anchorOf(token.text) : [],
    );
    return hash ? !headings.includes(hash) : headings.length === 0;
  });
  expect(broken).toEqual([]);
});
