// Which parts of a turn are its steps, and which are its answer.

import type { Schemas } from "~/lib/api/client";
import { kindOf, type ToolKind } from "~/lib/tools/toolSummary";
import { planStepsOf } from "./Plan";
import type { Turn } from "./queries";

type Tool = Schemas["Tool"];
type Reply = Schemas["Reply"];

const QUESTION_TOOL = "ask_user";

/** The latest to-do list or plan. */
export function checklistOf({ replies }: Pick<Turn, "replies">): Tool | undefined {
  return replies.flatMap(({ tools }) => tools).findLast(planStepsOf);
}

/** The agent's calls, without those that are shown as a question or as the checklist. */
export function stepsOf(turn: Pick<Turn, "replies" | "questions">): Tool[] {
  const checklist = checklistOf(turn);
  return turn.replies.flatMap(({ number, tools }) => {
    const hasQuestion = turn.questions.some(({ message }) => message === number);
    return tools.filter((tool) => tool !== checklist && !(hasQuestion && tool.name === QUESTION_TOOL));
  });
}

/** The most frequent kind first. */
export function countByKind(steps: Tool[]): [ToolKind, number][] {
  const counts = new Map<ToolKind, number>();
  for (const kind of steps.map(kindOf)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}

/**
 * The messages whose words come after the last real work, or else the last that has words. Models often write their
 * answer and, in the same message, tick off their list or save a memory.
 */
export function answerOf({ replies }: Pick<Turn, "replies">): Reply[] {
  const isWork = (tool: Tool): boolean => !["list", "memory"].includes(kindOf(tool));
  const lastWork = replies.findLastIndex(({ tools }) => tools.some(isWork));
  const hasWords = ({ text }: Reply): boolean => text.trim() !== "";
  const closing = replies.slice(lastWork + 1).filter(hasWords);
  return closing.length > 0 ? closing : replies.filter(hasWords).slice(-1);
}

export function answerText(turn: Turn): string {
  return (
    answerOf(turn)
      .map(({ text }) => text)
      .join("\n\n") || turn.run.output
  );
}
