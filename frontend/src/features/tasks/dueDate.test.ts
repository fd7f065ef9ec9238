import { expect, test } from "vitest";
import { dueState } from "./dueDate";

test("a card is overdue from the local day after its due date, until it is done", () => {
  const lateInTheDay = new Date(2027, 0, 31, 23, 59).getTime();
  const stateOf = (dueDate: string | null) => dueState({ dueDate, column: "todo" }, lateInTheDay);
  expect(["2027-01-30", "2027-01-31T08:00", "2027-02-01", null].map(stateOf)).toEqual([
    "overdue",
    "today",
    undefined,
    undefined,
  ]);
  expect(dueState({ dueDate: "2027-01-30", column: "done" }, lateInTheDay)).toBeUndefined();
});
