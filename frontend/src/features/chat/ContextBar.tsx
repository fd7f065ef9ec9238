import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatCompact, formatPercent } from "~/lib/format";
import { turnsQuery } from "./queries";

type ContextUse = Schemas["ContextUse"] & { isExact: boolean };

const USAGE_EVENTS = /^(model_call\.finished|run\.(completed|failed|interrupted|cancelled))/;

/** What the last model call used of its window. After a summary it is unknown until the next turn. */
export function useContextUse(session: string): ContextUse | undefined {
  const turns = useInfiniteQuery(turnsQuery(session)).data;
  const latest = turns?.findLast(({ run }) => !run.writesTitle && (run.context || run.summaryThrough))?.run;
  const recorded = latest?.summaryThrough ? undefined : latest?.context;

  const { data } = useQuery({
    queryKey: ["context usage", session],
    queryFn: () => call(api.GET("/api/context-usage", { params: { query: { sessionId: session } } })),
    enabled: !!recorded,
    meta: { follows: ({ sessionKey, type }) => sessionKey === session && USAGE_EVENTS.test(type) },
  });

  if (!recorded) return undefined;
  return data?.series.length
    ? { used: data.usedTokens, window: data.maxTokens, isExact: data.isExact }
    : { ...recorded, isExact: false };
}

export function describeContextUse({ used, window, isExact }: ContextUse): string {
  return i18next.t(isExact ? "context.counted" : "context.estimated", {
    used: formatCompact(used),
    window: formatCompact(window),
  });
}

function barColour(share: number): string {
  if (share > 0.85) return "bg-danger";
  return share >= 0.6 ? "bg-warning" : "bg-success";
}

export function ContextBar({ context, className }: { context: ContextUse; className?: string }): ReactNode {
  const { t } = useTranslation();
  const share = Math.min(1, context.used / context.window);
  const colour = barColour(share);
  const usageText = describeContextUse(context);

  return (
    // biome-ignore lint/a11y/useSemanticElements: a meter element cannot be coloured alike in all browsers
    <div
      role="meter"
      aria-label={t("context.title")}
      aria-valuenow={Math.round(share * 100)}
      aria-valuetext={usageText}
      title={usageText}
      className={clsx("flex items-center gap-2 font-mono text-muted text-xs", className)}
    >
      <div className="@max-md:hidden h-1.5 min-w-6 flex-1 overflow-hidden rounded-full bg-active">
        <div className={clsx("h-full min-w-0.5", colour)} style={{ width: `${share * 100}%` }} />
      </div>
      {`${context.isExact ? "" : "≈"}${formatPercent(share)}`}
    </div>
  );
}
