import { expect, test } from "vitest";
import { kindOf, outcomeOf, subjectOf } from "~/lib/tools/toolSummary";
import { sectionsOf } from "./toolSections";

const call = (name: string, given: unknown, result?: unknown) => ({
  name,
  arguments: given,
  result: typeof result === "string" ? result : JSON.stringify(result),
});

test("a summary names what matters, whatever the order of the arguments", () => {
  for (const [name, given, subject] of [
    ["search_files", { path: "src", pattern: "TODO" }, "TODO · src"],
    ["patch", { mode: "patch", patch: "*** Begin Patch\n*** Update File: a.py\n*** Add File: b.py" }, "a.py, b.py"],
    ["web_extract", { urls: ["https://a.example"] }, "https://a.example"],
    ["execute_code", { code: "import os\n\nprint(1)" }, "print(1)"],
    ["cronjob", { schedule: "0 7 * * *", action: "create", name: "Tides" }, "create · Tides · 0 7 * * *"],
    ["browser_type", { ref: "@e3", text: "Dover" }, "type · @e3 · Dover"],
    ["terminal", { title: "List", command: ["ls", "-l"] }, "ls -l"],
    ["fetch", { title: "Fetch the tides" }, "Fetch the tides"],
  ] as const) {
    expect(subjectOf(call(name, given))).toBe(subject);
  }
  expect(kindOf({ name: "mcp__files__read_file" })).toBe("other");
});

test("matches are read in Hermes's dense form, with its hint after the JSON", () => {
  const dense = { total_count: 9, matches_format: "…", matches_text: "a.py\n  1: x\n  7:   y\nb.py\n  2: z" };
  const search = call("search_files", {}, `${JSON.stringify(dense)}\n\n[Hint: more]`);
  expect(outcomeOf(search)).toEqual({ unit: "matches", count: 9 });
  expect(sectionsOf(search)).toMatchObject([
    { files: [{ path: "a.py", lines: "1|x\n7|  y" }, { path: "b.py" }] },
    { view: "fields", value: { total_count: 9 } },
    { view: "note", text: "[Hint: more]" },
  ]);
});

test("an edit shows the diff that was made, or else the one that was asked for", () => {
  const made = call("edit", {}, { diff: "--- a\n+++ a\n@@ -1 +1,2 @@\n-x\n+y\n+z\n", output: "" });
  expect(outcomeOf(made)).toEqual({ unit: "diff", added: 2, removed: 1 });
  expect(sectionsOf(call("patch", { old_string: "x", new_string: "y" }, { error: "No match" }))).toEqual([
    { view: "diff", text: "-x\n+y" },
    { view: "error", text: "No match" },
  ]);
});

test("arguments and results of an unexpected shape are still shown", () => {
  for (const name of ["terminal", "read_file", "patch", "search_files", "web_search", "memory", "todo", "mcp__a__b"]) {
    const shown = JSON.stringify(sectionsOf(call(name, "odd", { output: { deep: "kept" }, data: 7, todos: "too" })));
    expect(shown).toMatch(/odd.*kept.*7.*too/);
  }
});
