import { expect, test } from "vitest";
import { autoLayout, linkProblem, NODE_SIZE } from "./layout";

const links = ["a>b", "a>constructor", "b>d", "constructor>d"].map((link) => {
  const [from = "", to = ""] = link.split(">");
  return { from, to };
});

test("each node stands to the right of those that it needs, and none on another", () => {
  const places = autoLayout(["d", "constructor", "b", "a"], links);
  const place = (id: string) => places.get(id) ?? { x: Number.NaN, y: Number.NaN };
  for (const { from, to } of links) expect(place(to).x).toBeGreaterThan(place(from).x + NODE_SIZE.width);
  expect(Math.abs(place("b").y - place("constructor").y)).toBeGreaterThan(NODE_SIZE.height);
});

test("a link that is there, or that would close a cycle, is refused", () => {
  const tried = ["a>b", "d>a", "b>b", "b>constructor"].map((link) => link.split(">"));
  expect(tried.map(([from = "", to = ""]) => linkProblem(links, { from, to }))).toEqual([
    "duplicate",
    "cycle",
    "cycle",
    undefined,
  ]);
});
