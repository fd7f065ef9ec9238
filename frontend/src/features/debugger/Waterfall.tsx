import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { formatDuration } from "~/lib/format";

const COLOURS = {
  message: "bg-muted",
  model: "bg-text",
  tool: "bg-success",
  approval: "bg-attention",
  error: "bg-danger",
  other: "bg-line",
} as const;
const TURNS_AROUND = 3;

interface Props {
  spans: Schemas["Span"][];
  now: Schemas["Mark"];
  lastAt: number;
  onGo: (position: number) => void;
}

/** The turns around the current point. Each has a time axis of its own, as they may be days apart. */
export function Waterfall({ spans, now, lastAt, onGo }: Props): ReactNode {
  const { t } = useTranslation();
  const turns = spans.filter((span) => span.start.kind === "message");
  const current = turns.findLastIndex((turn) => turn.start.position <= now.position);

  const row = (turn: Schemas["Span"], span: Schemas["Span"]): ReactNode => {
    const endOf = ({ end }: Schemas["Span"]): number => end?.at ?? turn.end?.at ?? lastAt;
    const share = (ms: number): string => `${(100 * ms) / Math.max(endOf(turn) - turn.start.at, 1)}%`;
    const isCurrent = turn.start.position <= now.position && now.position <= (turn.end?.position ?? now.position);

    return (
      <li key={span.start.position}>
        <button
          type="button"
          onClick={() => onGo(span.start.position)}
          className="flex h-6 w-full items-center gap-2 rounded px-1 text-left text-xs hover:bg-hover"
        >
          <span className={clsx("w-2/5 truncate", span === turn ? "font-medium" : "pl-3 font-mono text-muted")}>
            {span.label}
          </span>
          <span className="relative h-full flex-1">
            <span
              className={clsx(
                "absolute top-2 h-2 min-w-0.5 rounded-sm",
                COLOURS[span.end?.kind === "error" ? "error" : span.start.kind],
                span.start.position > now.position && "opacity-30",
              )}
              style={{ left: share(span.start.at - turn.start.at), width: share(endOf(span) - span.start.at) }}
            />
            {isCurrent && (
              <span className="absolute inset-y-0 w-px bg-warning" style={{ left: share(now.at - turn.start.at) }} />
            )}
          </span>
          <span className="w-14 text-right font-mono text-muted">
            {span.end ? formatDuration(span.end.at - span.start.at) : "…"}
          </span>
        </button>
      </li>
    );
  };

  const shown = turns.slice(Math.max(current - TURNS_AROUND, 0), current + TURNS_AROUND + 1);

  return (
    <ol aria-label={t("debugger.waterfall")}>
      {shown.flatMap((turn) => spans.filter((span) => span.runId === turn.runId).map((span) => row(turn, span)))}
    </ol>
  );
}
