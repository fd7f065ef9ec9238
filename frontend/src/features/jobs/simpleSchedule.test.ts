import { expect, test } from "vitest";
import { editableText, readSchedule, writeSchedule } from "./simpleSchedule";

test.each([
  ["0 7 * * MON-FRI", "0 7 * * 1-5"],
  ["05 09 * * 6,7", "5 9 * * 0,6"],
  ["30 23 * * 0-6", "30 23 * * *"],
  ["0 0 31 * *", "0 0 31 * *"],
  ["every 90m", "every 90m"],
  ["2030-01-31T09:00", "2030-01-31 09:00"],
])("the picker shows %s, and writes it as %s", (given, written) => {
  const schedule = readSchedule(given);
  expect(schedule && writeSchedule(schedule)).toBe(written);
});

test.each([
  "*/5 * * * *",
  "0 9,17 * * *",
  "0 9 1 * 1",
  "0 9 * 2 *",
  "0 25 * * *",
  "0 9 * * 5-1",
  "0 9 * * */2",
  "0 9 0 * *",
  "2030-01-31T08:00Z",
  "daily at 7am",
])("%s is left as text", (given) => expect(readSchedule(given)).toBeUndefined());

test("a saved schedule opens in its simplest words", () => {
  const every = (minutes: number): string => editableText({ kind: "interval", minutes, display: "" }, "UTC");
  expect([2880, 120, 90].map(every)).toEqual(["every 2d", "every 2h", "every 90m"]);
  expect(editableText({ kind: "once", run_at: "2030-01-31T15:00:00Z", display: "" }, "Asia/Tokyo")).toBe(
    "2030-02-01 00:00",
  );
});
