import { expect, test } from "vitest";
import { withCommandNames } from "./commandNames";
import { filledIn, variablesIn } from "./variables";

test("variables are found once, in any script, and code in braces is left alone", () => {
  expect(variablesIn("{{file}} {{ 语言 }} {{file}} {{due date}} style={{ top: 1 }} {{}}")).toEqual([
    "file",
    "语言",
    "due date",
  ]);
});

test("a value is inserted as it is", () => {
  expect(filledIn("{{a}} and {{ a }}", () => "$& {{a}}")).toBe("$& {{a}} and $& {{a}}");
});

test("a snippet never takes a command's name", () => {
  const snippets = ["Code review!", "code  review", "Help", "周报", "?"].map((name) => ({ name }));
  const names = withCommandNames(snippets, ["help"]).map(([name]) => name);
  expect(names).toEqual(["code-review", "code-review-2", "help-2", "周报", "snippet"]);
});
