import { expect, test } from "vitest";
import { cardText } from "./cardText";

test("the first line is the title, and the rest keeps its indentation", () => {
  expect(cardText("\nFix it \n\n    code\n")).toEqual({ title: "Fix it", description: "    code" });
});

test("a long first line is shortened between characters, and kept whole in the description", () => {
  const task = "🌊".repeat(121);
  expect(cardText(task)).toEqual({ title: `${"🌊".repeat(120)}…`, description: task });
});
