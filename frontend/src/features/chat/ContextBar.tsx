import { useInfiniteQuery } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { formatCompact, formatPercent } from "~/lib/format";
import { turnsQuery } from "./queries";

/** The context use of the latest turn that reported it. After a summary it is unknown until the next turn. */
export function useContextUse(session: string): Schemas["ContextUse"] | undefined {
  const turns = useInfiniteQuery(turnsQuery(session)).data;
  const latest = turns?.findLast(({ run }) => run.context || run.summaryThrough)?.run;
  return latest?.summaryThrough ? undefined : (latest?.context ?? undefined);
}

function barColour(share: number): string {
  if (share > 0.85) return "bg-danger";
  return share >= 0.6 ? "bg-warning" : "bg-success";
}

export function ContextBar({
  context: { used, window },
  className,
}: {
  context: Schemas["ContextUse"];
  className?: string;
}): ReactNode {
  const { t } = useTranslation();
  const share = Math.min(1, used / window);
  const colour = barColour(share);
  const usageText = t("context.use", { used: formatCompact(used), window: formatCompact(window) });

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
      {formatPercent(share)}
    </div>
  );
}
