import { expect, test } from "vitest";
import { changesIn, clashesIn, type Edits, withEdit } from "./edits";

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
      const clashes = mine !== "a" && theirs !== "a" && mine !== theirs;
      expect(clashesIn(edits, { ...opened, title: theirs }, []), mine + theirs).toEqual(clashes ? ["title"] : []);
    }
  }
});

test("typing on does not settle a clash, and one's own lost save is none", () => {
  const now = { ...opened, title: "c" };
  const edits = withEdit(withEdit({}, opened, { title: "b" }), now, { title: "bb" });
  expect(clashesIn(edits, now, [])).toEqual(["title"]);
  expect(clashesIn(edits, now, [{ ...opened, title: "c " }])).toEqual([]);
});
