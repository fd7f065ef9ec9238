import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Diff } from "~/components/Diff";
import { Disclosure } from "~/components/Disclosure";
import { StatusDot } from "~/components/StatusBadge";
import { Values } from "~/components/Values";
import type { Schemas } from "~/lib/api";
import { exact } from "~/lib/exact";
import { formatDuration } from "~/lib/format";
import { isRecord } from "~/lib/json";
import { Plan, stepsOf } from "./Plan";
import { jsonIn } from "./sources";

const TONES = { running: "active", waiting: "active", done: "complete", failed: "error", unknown: "idle" } as const;
const TELLING = ["command", "path", "query", "url", "goal", "code"];

/** The one argument that best says what a call does. */
function gist(values: unknown): string {
  const candidates = isRecord(values) ? [...TELLING.map((name) => values[name]), ...Object.values(values)] : [values];
  return candidates.find((value) => typeof value === "string")?.slice(0, 200) ?? "";
}

/** Most results are JSON, with fields that are there but empty. */
function readable(result: string): unknown {
  const parsed = jsonIn(result);
  return isRecord(parsed)
    ? Object.fromEntries(Object.entries(parsed).filter(([, value]) => value !== null && value !== ""))
    : result;
}

interface Props {
  tool: Schemas["Tool"];
  /** What to call it while it has no result. */
  unfinished: "running" | "waiting" | "unknown";
}

export function ToolRow({ tool, unfinished }: Props): ReactNode {
  const { t } = useTranslation();
  const steps = stepsOf(tool);
  if (steps) return <Plan steps={steps} />;
  const result = readable(tool.result ?? "");
  const { diff, ...rest } = isRecord(result) ? result : {};
  const state = tool.result == null ? unfinished : tool.failed ? "failed" : "done";
  const summary = (
    <>
      <span className="max-w-1/2 shrink-0 truncate font-medium font-mono text-text text-xs">{tool.name}</span>
      <span className="min-w-0 flex-1 truncate font-mono text-xs">{exact(gist(tool.arguments))}</span>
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
      <Values value={value} />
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
