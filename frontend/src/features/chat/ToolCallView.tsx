import type { ReactNode } from "react";
import type { Schemas } from "~/lib/api/client";
import { usePreferences } from "~/lib/preferences";
import { planStepsOf, TODO_TOOL } from "./Plan";
import { isTurnOpen, type Turn } from "./queries";
import { RunOutsideSandbox } from "./RunOutsideSandbox";
import { SubagentTree } from "./SubagentTree";
import { ToolRow } from "./ToolRow";
import { isStoppedBySandbox } from "./toolCalls";

const QUESTION_TOOL = "ask_user";

interface Props {
  session: string;
  turn: Turn;
  /** The number of the message that made the call. */
  message: number;
  tool: Schemas["Tool"];
  awaitsApproval: boolean;
  canLeaveSandbox: boolean;
}

/** One of the agent's own calls, with the subagents that it started or the offer to repeat it outside the sandbox. */
export function ToolCallView({ session, turn, message, tool, awaitsApproval, canLeaveSandbox }: Props): ReactNode {
  const { showToolMessages } = usePreferences();
  const isStopped = isStoppedBySandbox(tool);
  const hasCard = tool.name === QUESTION_TOOL && turn.questions.some((question) => question.message === message);
  if (hasCard || (!showToolMessages && !isStopped)) return null;

  const openState = awaitsApproval || turn.run.status === "queued" ? "waiting" : "running";
  const latestList = (): Schemas["Tool"] | undefined =>
    turn.replies.flatMap(({ tools }) => tools).findLast((call) => call.name === TODO_TOOL && planStepsOf(call));
  const subagents = turn.subagents.filter(
    (subagent) => !subagent.parent && subagent.message === message && subagent.callId === tool.id,
  );

  return (
    <>
      <ToolRow
        tool={tool}
        unfinished={isTurnOpen(turn) ? openState : "unknown"}
        isSuperseded={tool.name === TODO_TOOL && tool !== latestList()}
      />
      <SubagentTree turn={turn} roots={subagents} />
      {isStopped && canLeaveSandbox && <RunOutsideSandbox session={session} turn={turn} tool={tool} />}
    </>
  );
}
