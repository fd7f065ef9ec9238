import { toLocalInput } from "~/lib/format";
import type { Task } from "./queries";

/** How a card that is not done stands to its due date, by the browser's calendar. */
export function dueState(
  { dueDate, column }: Pick<Task, "dueDate" | "column">,
  now: number,
): "overdue" | "today" | undefined {
  if (!dueDate || column === "done") return undefined;
  const [due, today] = [dueDate.slice(0, 10), toLocalInput(now).slice(0, 10)];
  if (due === today) return "today";
  return due < today ? "overdue" : undefined;
}
