import { expect, test } from "vitest";
import { parseDiff, splitRows } from "./diffLines";

const DIFF = "--- a/x\n+++ b/x\n@@ -4,3 +4,4 @@\n \n--- rule\n+++ one\r\n+two\n end\n\\ No newline at end of file\n";

test("lines are numbered on each side, and content that looks like a header stays content", () => {
  expect(parseDiff(DIFF).map(({ kind, text, before, after }) => [kind, text, before, after])).toEqual([
    ["hunk", "@@ -4,3 +4,4 @@", undefined, undefined],
    ["context", "", 4, 4],
    ["removed", "-- rule", 5, undefined],
    ["added", "++ one", undefined, 5],
    ["added", "two", undefined, 6],
    ["context", "end", 6, 7],
    ["noNewline", "", undefined, undefined],
  ]);
});

test("a removed line stands beside the line that replaces it", () => {
  const rows = splitRows(parseDiff(DIFF)).slice(2, 5);
  expect(rows.map(({ left, right }) => [left?.text, right?.text])).toEqual([
    ["-- rule", "++ one"],
    [undefined, "two"],
    ["end", "end"],
  ]);
});
