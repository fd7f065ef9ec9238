import { useLocation } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Schemas } from "~/lib/api/client";
import { stepAnchor } from "~/lib/stepAnchor";
import { isStoppedBySandbox } from "~/lib/tools/toolCalls";
import { isTurnOpen, type Turn } from "./queries";
import { RunOutsideSandbox } from "./RunOutsideSandbox";
import { SubagentTree } from "./SubagentTree";
import { ToolRow } from "./ToolRow";

interface Props {
  session: string;
  turn: Turn;
  /** The number of the message that made the call. */
  message: number;
  tool: Schemas["Tool"];
  /** The address names this turn. */
  isFound: boolean;
  isFolded: boolean;
  awaitsApproval: boolean;
  canLeaveSandbox: boolean;
}

/**
 * One of the agent's own calls, with the subagents that it started or the offer to repeat it outside the sandbox. Folded,
 * it shows only while a subagent is at work or the offer stands.
 */
export function ToolCallView(props: Props): ReactNode {
  const { session, turn, message, tool, isFound, isFolded, awaitsApproval, canLeaveSandbox } = props;
  const anchors = [stepAnchor(message, tool.id), stepAnchor(message, tool.name)];
  const isLinked = useLocation({ select: ({ hash }) => isFound && anchors.includes(hash) });
  const hasOffer = canLeaveSandbox && isStoppedBySandbox(tool);
  const subagents = turn.subagents.filter(
    (subagent) => !subagent.parent && subagent.message === message && subagent.callId === tool.id,
  );
  const hasSubagentAtWork = isTurnOpen(turn) && subagents.some(({ outcome }) => !outcome);
  if (isFolded && !hasOffer && !hasSubagentAtWork) return null;

  const openState = awaitsApproval || turn.run.status === "queued" ? "waiting" : "running";

  return (
    <div data-linked-step={isLinked || undefined} className="grid scroll-mt-16 grid-cols-1 gap-1">
      <ToolRow tool={tool} unfinished={isTurnOpen(turn) ? openState : "unknown"} startsOpen={isLinked} />
      <SubagentTree turn={turn} roots={subagents} />
      {hasOffer && <RunOutsideSandbox session={session} turn={turn} tool={tool} />}
    </div>
  );
}
