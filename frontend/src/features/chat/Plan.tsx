import { CancelCircleIcon, CheckmarkCircle02Icon, CircleIcon, Progress03Icon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import type { Schemas } from "~/lib/api/client";
import { isRecord } from "~/lib/json";
import { parseToolResult } from "~/lib/tools/toolResult";

export const TODO_TOOL = "todo";

const STATES = ["completed", "in_progress", "cancelled", "pending"] as const;
const MARKS = {
  completed: { icon: CheckmarkCircle02Icon, colour: "text-success" },
  in_progress: { icon: Progress03Icon, colour: "text-warning" },
  cancelled: { icon: CancelCircleIcon, colour: "text-muted" },
  pending: { icon: CircleIcon, colour: "text-muted" },
} as const;

type Step = Record<string, unknown>;

function listIn(value: unknown, field: string): Step[] | undefined {
  const list = isRecord(value) ? value[field] : undefined;
  return Array.isArray(list) && list.length > 0 ? list.filter(isRecord) : undefined;
}

/** The steps of Hermes's to-do list, or of an ACP agent's plan, which is recorded as a call to a tool named `plan`. */
export function planStepsOf({ name, arguments: values, result }: Schemas["Tool"]): Step[] | undefined {
  // The arguments may hold only the items that changed. The result has the whole list.
  if (name === TODO_TOOL) return listIn(parseToolResult(result ?? ""), "todos");
  return name === "plan" ? listIn(values, "steps") : undefined;
}

export function Plan({ steps, label }: { steps: Step[]; label: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <ol aria-label={label} className="my-1 grid gap-1 rounded-lg border border-line-subtle bg-panel px-2 py-2">
      {[...steps.entries()].map(([number, { content, status }]) => {
        const state = STATES.find((known) => known === status) ?? "pending";
        return (
          <li key={number} className="flex items-baseline gap-2">
            <Icon icon={MARKS[state].icon} size={14} className={clsx("mt-1 self-start", MARKS[state].colour)} />
            <span
              className={clsx(
                "wrap-anywhere min-w-0 flex-1",
                state === "completed" && "text-muted",
                state === "cancelled" && "text-muted line-through",
              )}
            >
              {String(content)}
            </span>
            <span className="shrink-0 text-muted text-xs">{t(`plan.${state}`)}</span>
          </li>
        );
      })}
    </ol>
  );
}
