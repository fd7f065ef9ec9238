import { Popover } from "@base-ui/react/popover";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatCost, formatPercent, formatUsage } from "~/lib/format";
import { allSteps, type Dispatch } from "./queries";

/** The total so far, which opens to each step's share. */
export function CostTracker({ dispatch }: { dispatch: Dispatch }): ReactNode {
  const { t } = useTranslation();
  const total = dispatch.costUsd;
  const usage = formatUsage(dispatch.totalTokens, total, dispatch.uncostedRuns);
  if (total === null) return <span>{usage}</span>;

  const shares = allSteps(dispatch).flatMap(({ number, title, costUsd }) =>
    costUsd === null ? [] : [{ number, title, cost: costUsd }],
  );

  const rest = total - shares.reduce((sum, { cost }) => sum + cost, 0);
  if (rest > 1e-9) shares.push({ number: -1, title: t("dispatches.earlierAttempts"), cost: rest });

  return (
    <Popover.Root>
      <Popover.Trigger openOnHover delay={100} className="min-h-6 font-mono underline decoration-dotted">
        {usage}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Positioner sideOffset={4}>
          <Popover.Popup
            aria-label={t("dispatches.shares")}
            className="max-h-80 w-80 overflow-y-auto rounded-lg border bg-card p-3 text-xs shadow-2"
          >
            {shares.map(({ number, title, cost }) => (
              <p key={number} className="flex gap-3 py-0.5">
                <span className="min-w-0 flex-1 truncate">{title}</span>
                <span className="font-mono">{formatCost(cost)}</span>
                <span className="w-12 text-right font-mono text-muted">{formatPercent(total && cost / total)}</span>
              </p>
            ))}
            {dispatch.uncostedRuns > 0 && (
              <p className="mt-2">{t("usage.uncosted", { turns: dispatch.uncostedRuns })}</p>
            )}
            <p className="mt-2 text-muted">{t("dispatches.estimate")}</p>
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}
