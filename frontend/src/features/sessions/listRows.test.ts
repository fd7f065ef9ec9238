import { expect, test } from "vitest";
import type { Schemas } from "~/lib/api/client";
import { type Arrangement, dateGroup, type ListRow, listRows } from "./listRows";

const NOW = +new Date(2026, 2, 10, 0, 5);
const HOUR = 3_600_000;
const BY_ACTIVITY: Arrangement = { date: "updatedAt", first: ["needsYou", "pinned"], nests: true };
const parent = { kind: "job", id: "digest", name: "Digest" } as const;

const chat = (key: string, hoursAgo: number, more: Partial<Schemas["Session"]> = {}): Schemas["Session"] =>
  ({ key, chatKey: key, updatedAt: NOW - hoursAgo * HOUR, ...more }) as Schemas["Session"];
const names = (rows: ListRow[]): string => rows.map(({ id }) => id.split("/").at(-1)).join(" ");

test("dates are grouped by the reader's calendar", () => {
  const groups = [-1, 1, 25, 24 * 20, 24 * 60].map((hours) => dateGroup(NOW - hours * HOUR, NOW));
  expect(groups).toEqual(["today", "yesterday", "week", "month", +new Date(2026, 0)]);
});

test("what needs the user comes first, even if it is old, pinned or a job's", () => {
  const chats = [
    chat("a", 0),
    chat("b", 0, { pinned: true }),
    chat("c", 900, { needsYou: true, pinned: true, parent }),
  ];
  expect(names(listRows(chats, BY_ACTIVITY, NOW, () => false))).toBe("needsYou c pinned b today a");
});

test("a chat that waits for an answer comes before a newer one that has failed", () => {
  const chats = [
    chat("failed", 0, { needsYou: true, status: "idle" }),
    chat("waiting", 1, { needsYou: true, status: "waiting_for_input" }),
  ];
  expect(names(listRows(chats, BY_ACTIVITY, NOW, () => false))).toBe("needsYou waiting failed");
});

test("a job's chats fold into one row, at the place of the latest", () => {
  const chats = [chat("a", 0, { parent }), chat("b", 2), chat("c", 50, { parent })];
  expect(names(listRows(chats, BY_ACTIVITY, NOW, () => false))).toBe("today digest yesterday b");
  expect(names(listRows(chats, BY_ACTIVITY, NOW, () => true))).toBe("today digest a c yesterday b");
});

test("two versions of a chat are one row", () => {
  expect(names(listRows([chat("b", 0, { chatKey: "a" }), chat("a", 0)], BY_ACTIVITY, NOW, () => false))).toBe(
    "today a",
  );
});

test("a project gathers its latest chats, but not one that is pinned", () => {
  const projects = [{ id: "tides" } as Schemas["Project"]];
  const chats = [
    chat("loose", 0),
    chat("pin", 0, { projectId: "tides", pinned: true }),
    ...[..."abcdef"].map((key, hours) => chat(key, hours, { projectId: "tides" })),
  ];
  const list = (isOpen: boolean, showsAll: boolean): string =>
    names(listRows(chats, BY_ACTIVITY, NOW, () => false, { projects, isOpen: () => isOpen, showsAll: () => showsAll }));

  expect(list(false, false)).toBe("pinned pin projects tides today loose");
  expect(list(true, false)).toBe("pinned pin projects tides a b c d e more today loose");
  expect(list(true, true)).toBe("pinned pin projects tides a b c d e f today loose");
});
