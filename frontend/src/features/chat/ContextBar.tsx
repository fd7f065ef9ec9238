import { useInfiniteQuery } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Notice } from "~/components/Notice";
import type { Schemas } from "~/lib/api";
import { formatCompact, formatShare } from "~/lib/format";
import { usePreferences } from "~/lib/preferences";
import { turnsQuery } from "./queries";

/** Of the latest turn that told its usage. After a summary, that is not known until the next. */
export function useContextUse(session: string): Schemas["ContextUse"] | undefined {
  const turns = useInfiniteQuery(turnsQuery(session)).data;
  const latest = turns?.findLast(({ run }) => run.context || run.summaryThrough)?.run;
  return latest?.summaryThrough ? undefined : (latest?.context ?? undefined);
}

export function ContextBar({
  context: { used, window },
  className,
}: {
  context: Schemas["ContextUse"];
  className?: string;
}): ReactNode {
  const [{ t }, share] = [useTranslation(), Math.min(1, used / window)];
  const colour = share > 0.85 ? "bg-danger" : share >= 0.6 ? "bg-warning" : "bg-success";
  const words = t("context.use", { used: formatCompact(used), window: formatCompact(window) });
  return (
    // biome-ignore lint/a11y/useSemanticElements: a meter element cannot be coloured alike in all browsers
    <div
      role="meter"
      aria-label={t("context.title")}
      aria-valuenow={Math.round(share * 100)}
      aria-valuetext={words}
      title={words}
      className={clsx("flex items-center gap-2 font-mono text-muted text-xs", className)}
    >
      <div className="h-1.5 min-w-6 flex-1 overflow-hidden rounded-full bg-active">
        <div className={clsx("h-full min-w-0.5", colour)} style={{ width: `${share * 100}%` }} />
      </div>
      {formatShare(share)}
    </div>
  );
}

export function ContextWarning({
  context,
  onSummarise,
}: {
  context: Schemas["ContextUse"];
  onSummarise: () => void;
}): ReactNode {
  const [{ t }, { usageThreshold }, share] = [useTranslation(), usePreferences(), context.used / context.window];
  if (share * 100 < usageThreshold) return null;
  const title = t("context.full", { share: formatShare(Math.min(1, share)) });
  return <Notice tone="info" title={title} actions={<Button onClick={onSummarise}>{t("context.summarise")}</Button>} />;
}
