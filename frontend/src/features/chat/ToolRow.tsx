import clsx from "clsx";

import { type ReactNode, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import { StatusDot } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";
import { formatDuration } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { lazyComponent } from "~/lib/lazyComponent";
import { isStoppedBySandbox } from "~/lib/tools/toolCalls";
import { toolLabel } from "~/lib/tools/toolLabel";
import { type Outcome, outcomeOf, subjectOf } from "~/lib/tools/toolSummary";

const ToolDetails = lazyComponent(async () => (await import("./ToolDetails")).ToolDetails);

const TONES = {
  running: "active",
  waiting: "idle",
  asking: "attention",
  done: "complete",
  failed: "error",
  stopped: "warning",
  unknown: "idle",
} as const;

/** `asking` waits for the user, and `waiting` for anything else. */
export type UnfinishedState = "running" | "asking" | "waiting" | "unknown";

function OutcomeFigure({ outcome }: { outcome: Outcome }): ReactNode {
  const { t } = useTranslation();
  return (
    <span className="shrink-0 font-mono text-xs">
      {outcome.unit === "diff" ? (
        <>
          <span className="text-success">+{outcome.added}</span> <span className="text-danger">−{outcome.removed}</span>
        </>
      ) : (
        t(`tools.outcomes.${outcome.unit}`, { count: outcome.count })
      )}
    </span>
  );
}

interface Props {
  tool: Schemas["Tool"];
  /** The state to show while the call has no result. */
  unfinished: UnfinishedState;
  startsOpen?: boolean;
}

/** A call as one line, which opens to its arguments and result. */
export function ToolRow({ tool, unfinished, startsOpen }: Props): ReactNode {
  const { t } = useTranslation();
  const outcome = useMemo(() => outcomeOf(tool), [tool]);
  const ending = tool.failed ? "failed" : "done";
  const result = isStoppedBySandbox(tool) ? "stopped" : ending;
  const state = tool.result == null ? unfinished : result;

  const summary = (
    <>
      <span title={tool.name} className="max-w-1/2 shrink-0 truncate font-medium text-text text-xs">
        {toolLabel(tool)}
      </span>
      <span className="min-w-0 flex-1 truncate font-mono text-xs">{revealHiddenChars(subjectOf(tool))}</span>
      {outcome && <OutcomeFigure outcome={outcome} />}
      {tool.endedAt != null && (
        <span className="@max-md:hidden min-w-10 shrink-0 text-right font-mono text-xs">
          {formatDuration(tool.endedAt - tool.startedAt)}
        </span>
      )}
      <span
        className={clsx(
          state === "done" ? "sr-only" : "shrink-0 text-xs",
          state === "failed" && "text-danger",
          state === "asking" && "text-attention",
        )}
      >
        {t(`tools.states.${state}`)}
      </span>
      <StatusDot tone={TONES[state]} />
    </>
  );

  return (
    <Disclosure summary={summary} startsOpen={startsOpen} className="@container rounded-lg open:bg-panel">
      <ToolDetails tool={tool} />
    </Disclosure>
  );
}
