import { useLocation } from "@tanstack/react-router";
import { type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { stepAnchor } from "~/lib/stepAnchor";
import { isStoppedBySandbox } from "~/lib/tools/toolCalls";
import { blockedCommand } from "./blockedCommand";
import { isTurnOpen, type Turn } from "./queries";
import { RunCommandOutside } from "./RunCommandOutside";
import { RunOutsideSandbox } from "./RunOutsideSandbox";
import { SubagentTree } from "./SubagentTree";
import { ToolRow } from "./ToolRow";
import { TranscriptContext } from "./transcriptContext";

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
  /** It is in the latest turn, or in the one that is running. */
  isCurrent: boolean;
}

/**
 * One of the agent's own calls, with the subagents that it started or the offer to repeat it outside the sandbox. Folded,
 * it shows only while a subagent is at work or the offer stands.
 */
export function ToolCallView(props: Props): ReactNode {
  const { session, turn, message, tool, isFound, isFolded, awaitsApproval, canLeaveSandbox, isCurrent } = props;
  const { t } = useTranslation();
  const { canRunOutside } = use(TranscriptContext);
  const anchors = [stepAnchor(message, tool.id), stepAnchor(message, tool.name)];
  const isLinked = useLocation({ select: ({ hash }) => isFound && anchors.includes(hash) });
  const hasOffer = isCurrent && canLeaveSandbox && isStoppedBySandbox(tool);
  const blocked = isCurrent && canRunOutside && blockedCommand(tool);
  const subagents = turn.subagents.filter(
    (subagent) => !subagent.parent && subagent.message === message && subagent.callId === tool.id,
  );
  const hasSubagentAtWork = isTurnOpen(turn) && subagents.some(({ outcome }) => !outcome);
  if (isFolded && !hasOffer && !blocked && !hasSubagentAtWork) return null;

  const unaskedState = turn.run.status === "queued" ? "waiting" : "running";
  const openState = awaitsApproval ? "asking" : unaskedState;

  return (
    <div data-linked-step={isLinked || undefined} className="grid scroll-mt-16 grid-cols-1 gap-1">
      <ToolRow tool={tool} unfinished={isTurnOpen(turn) ? openState : "unknown"} startsOpen={isLinked} />
      <SubagentTree turn={turn} roots={subagents} />
      {hasOffer && <RunOutsideSandbox session={session} turn={turn} tool={tool} />}
      {blocked && (
        <div className="flex flex-wrap items-center gap-2 pl-2">
          <p className="min-w-48 flex-1 text-muted text-xs">{t("outside.probablyBlocked")}</p>
          <RunCommandOutside session={session} command={blocked} />
        </div>
      )}
    </div>
  );
}
