import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Diff } from "~/components/ui/Diff";
import { Disclosure } from "~/components/ui/Disclosure";
import { StatusDot } from "~/components/ui/StatusBadge";
import { ValueList } from "~/components/ui/ValueList";
import type { Schemas } from "~/lib/api/client";
import { formatDuration } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { isRecord } from "~/lib/json";
import { Plan, planStepsOf, TODO_TOOL } from "./Plan";
import { parseToolResult } from "./sources";
import { isStoppedBySandbox, mainArgument } from "./toolCalls";

const TONES = {
  running: "active",
  waiting: "active",
  done: "complete",
  failed: "error",
  stopped: "warning",
  unknown: "idle",
} as const;

/** Most results are JSON with many empty fields, which are left out. */
function withoutEmptyFields(result: string): unknown {
  const parsed = parseToolResult(result);
  return isRecord(parsed)
    ? Object.fromEntries(Object.entries(parsed).filter(([, value]) => value !== null && value !== ""))
    : result;
}

interface Props {
  tool: Schemas["Tool"];
  /** The state to show while the call has no result. */
  unfinished: "running" | "waiting" | "unknown";
  /** A later call has a newer to-do list, so this one is shown as an ordinary call. */
  isSuperseded?: boolean;
}

export function ToolRow({ tool, unfinished, isSuperseded }: Props): ReactNode {
  const { t } = useTranslation();
  const steps = !isSuperseded && planStepsOf(tool);
  if (steps) return <Plan steps={steps} label={t(tool.name === TODO_TOOL ? "plan.todo" : "plan.title")} />;
  const result = withoutEmptyFields(tool.result ?? "");
  const { diff, ...rest } = isRecord(result) ? result : {};
  const ending = tool.failed ? "failed" : "done";
  const outcome = isStoppedBySandbox(tool) ? "stopped" : ending;
  const state = tool.result == null ? unfinished : outcome;

  const summary = (
    <>
      <span className="max-w-1/2 shrink-0 truncate font-medium font-mono text-text text-xs">{tool.name}</span>
      <span className="min-w-0 flex-1 truncate font-mono text-xs">
        {revealHiddenChars(mainArgument(tool.arguments))}
      </span>
      {tool.endedAt != null && (
        <span className="font-mono text-xs">{formatDuration(tool.endedAt - tool.startedAt)}</span>
      )}
      <StatusDot tone={TONES[state]} />
      <span className="shrink-0 text-xs">{t(`tools.states.${state}`)}</span>
    </>
  );

  const part = (title: string, value: unknown): ReactNode => (
    <div className="grid gap-1">
      <p className="font-medium text-xs">{title}</p>
      <ValueList value={value} />
    </div>
  );

  return (
    <Disclosure summary={summary} className="rounded-lg border border-line-subtle bg-panel">
      {part(t("tools.arguments"), tool.arguments)}
      {typeof diff === "string" && <Diff text={diff} />}
      {typeof diff === "string"
        ? Object.keys(rest).length > 0 && part(t("tools.result"), rest)
        : tool.result != null && part(t("tools.result"), result)}
    </Disclosure>
  );
}
