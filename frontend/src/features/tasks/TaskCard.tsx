import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { formatDay } from "~/lib/format";
import type { Task } from "./queries";

const PRIORITY_CLASSES = {
  low: "text-muted",
  medium: "text-text",
  high: "text-warning",
  critical: "text-danger",
} as const;

interface Props extends ComponentProps<"button"> {
  task: Task;
  /** Empty during time travel. */
  moves: Action[];
}

export function TaskCard({ task, moves, ...button }: Props): ReactNode {
  const { t } = useTranslation();
  const facts = [task.assignee, task.dueDate && t("tasks.due", { day: formatDay(task.dueDate) })].filter(Boolean);

  return (
    <div className="group relative h-full">
      <button
        type="button"
        className="flex size-full flex-col gap-1 rounded-lg border bg-card p-2 text-left hover:border-muted"
        {...button}
      >
        <span className="wrap-anywhere line-clamp-2 pr-6 font-medium">{task.title}</span>
        <span className="mt-auto w-full truncate text-muted text-xs">{facts.join(" · ")}</span>
        <span className="flex w-full items-center gap-2 text-muted text-xs">
          <span
            className={clsx("shrink-0 rounded-full border border-current/40 px-2", PRIORITY_CLASSES[task.priority])}
          >
            {t(`tasks.priorities.${task.priority}`)}
          </span>
          <span className="min-w-0 flex-1 truncate">{task.tags.map((tag) => `#${tag}`).join(" ")}</span>
          <span className="shrink-0">{t(`tasks.sources.${task.sourceType}`)}</span>
        </span>
      </button>
      {moves.length > 0 && (
        <MenuButton
          label={t("tasks.move", { title: task.title })}
          actions={moves}
          className="absolute top-0.5 right-0.5 opacity-0 pointer-coarse:opacity-100 focus-visible:opacity-100 group-hover:opacity-100 aria-expanded:opacity-100"
        />
      )}
    </div>
  );
}
