import { expect, test } from "vitest";
import { changesIn, conflictsIn, type Edits, withEdit } from "./formEdits";

const opened = { title: "a", tags: ["x"] };

test("only what differs from the saved thing is a change", () => {
  const edits = withEdit({}, opened, { title: "b", tags: ["x"] });
  expect(changesIn(edits, { ...opened, tags: ["theirs"] })).toEqual({ title: "b" });
  expect(withEdit(edits, opened, { title: "a" })).toEqual({});
});

test("a field clashes exactly when both sides have changed it, and differently", () => {
  for (const mine of "abc") {
    for (const theirs of "abc") {
      const edits: Edits<typeof opened> = withEdit({}, opened, { title: mine });
      const conflicts = mine !== "a" && theirs !== "a" && mine !== theirs;
      expect(conflictsIn(edits, { ...opened, title: theirs }, []), mine + theirs).toEqual(conflicts ? ["title"] : []);
    }
  }
});

test("typing on does not settle a clash, and one's own lost save is none", () => {
  const now = { ...opened, title: "c" };
  const edits = withEdit(withEdit({}, opened, { title: "b" }), now, { title: "bb" });
  expect(conflictsIn(edits, now, [])).toEqual(["title"]);
  expect(conflictsIn(edits, now, [{ ...opened, title: "c " }])).toEqual([]);
});
