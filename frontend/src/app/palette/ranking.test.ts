import { expect, test } from "vitest";
import { type Entry, rank } from "./ranking";

const entry = (label: string, keywords?: string): Entry => ({ id: label, label, keywords, icon: [], run: () => {} });

test("an exact name beats a beginning, a part and a keyword, and the server's hits come last", () => {
  const groups = [
    { name: "messages", entries: [entry("…ebb and flow…")], isFromServer: true },
    { name: "cards", entries: [entry("Moon", "tide"), entry("Low tide"), entry("Sun"), entry("Tide table")] },
    { name: "crews", entries: [entry("Pair")] },
    { name: "jobs", entries: [entry("Tide")] },
  ];
  expect(rank(groups, " TIDE ").map(({ entries }) => entries.map(({ label }) => label))).toEqual([
    ["Tide"],
    ["Tide table", "Low tide", "Moon"],
    ["…ebb and flow…"],
  ]);
});
