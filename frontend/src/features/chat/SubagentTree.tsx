import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import { StatusDot } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";
import { formatUsage } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { toolLabel } from "~/lib/tools/toolLabel";
import { subjectOf } from "~/lib/tools/toolSummary";
import { totalTokens } from "~/lib/usage";
import { isTurnOpen, type Turn } from "./queries";
import { ToolRow, type UnfinishedState } from "./ToolRow";

const TONES = {
  running: "active",
  asking: "attention",
  waiting: "idle",
  done: "complete",
  failed: "error",
  unknown: "idle",
} as const;

type Subagent = Schemas["Subagent"];

function unfinishedState(turn: Turn, { waitingCalls }: Subagent): UnfinishedState {
  if (!isTurnOpen(turn)) return "unknown";
  if (waitingCalls.length > 0) return "asking";
  return turn.run.status === "queued" ? "waiting" : "running";
}

function SubagentNode({ turn, subagent }: { turn: Turn; subagent: Subagent }): ReactNode {
  const { t } = useTranslation();
  const { key, goal, outcome, tools, usage, costUsd } = subagent;
  const unfinished = unfinishedState(turn, subagent);
  const state = outcome ? ({ completed: "done", failed: "failed" } as const)[outcome] : unfinished;
  const tokens = totalTokens(usage);
  const current = state === unfinished && state !== "unknown" && tools.findLast((tool) => tool.result == null);

  const callState = ({ id }: Schemas["Tool"]): UnfinishedState => {
    if (outcome) return "unknown";
    return unfinished === "asking" && !subagent.waitingCalls.includes(id) ? "running" : unfinished;
  };

  const figures = [
    current && `${toolLabel(current)} ${revealHiddenChars(subjectOf(current)).slice(0, 40)}`,
    tools.length > 0 && t("subagents.tools", { count: tools.length }),
    tokens > 0 && formatUsage(tokens, costUsd, 0),
  ];

  const summary = (
    <>
      <span className="grid min-w-0 flex-1 py-1">
        <span className="truncate text-text">{goal}</span>
        <span className="font-mono text-[11px]">{figures.filter(Boolean).join(" · ")}</span>
      </span>
      <span className="shrink-0 text-xs">{t(`tools.states.${state}`)}</span>
      <StatusDot tone={TONES[state]} />
    </>
  );

  return (
    <li className="grid grid-cols-1 gap-1">
      <Disclosure summary={summary}>
        <p className="wrap-anywhere whitespace-pre-wrap text-muted">{goal}</p>
        <div className="grid grid-cols-1 gap-1 empty:hidden">
          {tools.map((tool) => (
            <ToolRow key={tool.id} tool={tool} unfinished={callState(tool)} />
          ))}
        </div>
      </Disclosure>
      <SubagentTree turn={turn} roots={turn.subagents.filter(({ parent }) => parent === key)} />
    </li>
  );
}

/** Subagents, each with its tools, its cost and the subagents that it started. */
export function SubagentTree({ turn, roots }: { turn: Turn; roots: Subagent[] }): ReactNode {
  const { t } = useTranslation();
  return (
    roots.length > 0 && (
      <ul aria-label={t("subagents.title")} className="ml-3.5 grid grid-cols-1 gap-1 border-l pl-1.5">
        {roots.map((subagent) => (
          <SubagentNode key={subagent.key} turn={turn} subagent={subagent} />
        ))}
      </ul>
    )
  );
}
