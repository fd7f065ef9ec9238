import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";
import { isRecord } from "~/lib/json";

const TONES = { completed: "complete", in_progress: "warning", pending: "idle" } as const;

/**
 * An ACP agent's plan is recorded as a call to a tool named `plan`. Returns its steps, or undefined for any other call.
 */
export function planStepsOf({ name, arguments: values }: Schemas["Tool"]): Record<string, unknown>[] | undefined {
  return name === "plan" && isRecord(values) && Array.isArray(values.steps) ? values.steps.filter(isRecord) : undefined;
}

export function Plan({ steps }: { steps: Record<string, unknown>[] }): ReactNode {
  const { t } = useTranslation();
  return (
    <ol aria-label={t("plan.title")} className="grid gap-1 rounded-lg border border-line-subtle bg-panel px-3 py-2">
      {[...steps.entries()].map(([number, { content, status }]) => {
        const state = status === "completed" || status === "in_progress" ? status : "pending";
        return (
          <li key={number} className="flex items-baseline gap-2">
            <StatusDot tone={TONES[state]} />
            <span className={clsx("wrap-anywhere min-w-0 flex-1", state === "completed" && "text-muted")}>
              {String(content)}
            </span>
            <span className="shrink-0 text-muted text-xs">{t(`plan.${state}`)}</span>
          </li>
        );
      })}
    </ol>
  );
}
