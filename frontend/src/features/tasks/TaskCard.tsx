import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { StatusDot } from "~/components/ui/StatusBadge";
import { useProject } from "~/lib/projects";
import { CardBadges, DueDate, hasBadges } from "./CardBadges";
import { CardFigures } from "./CardFigures";
import { CheckMark } from "./CheckResult";
import { needsUser, stateDetail, stateLabel } from "./cardState";
import type { Progress, Task } from "./queries";
import { SelectBox } from "./SelectBox";
import type { Selection } from "./useSelection";

export const PRIORITY_CLASSES = {
  low: "text-muted",
  medium: "text-text",
  high: "text-warning",
  critical: "text-danger",
} as const;

/** In pixels, with the space around it. A run adds a line for its state and, until it has ended well, one for its step. */
export function cardHeight(task: Task, progress: Progress | undefined, waitsFor: number): number {
  const base = hasBadges(task, waitsFor) ? 128 : 108;
  if (!progress) return base;
  return base + (progress.state === "finished" || progress.state === "stopped" ? 20 : 40);
}

interface Props extends ComponentProps<"button"> {
  task: Task;
  progress: Progress | undefined;
  waitsFor: number;
  /** Undefined during time travel. */
  selection: Selection | undefined;
  /** Empty during time travel. */
  moves: Action[];
}

export function TaskCard({ task, progress, waitsFor, selection, moves, ...button }: Props): ReactNode {
  const { t } = useTranslation();
  const state = progress && stateLabel(task, progress);
  const detail = stateDetail(progress);
  const facts = [useProject(task.projectId)?.name, task.assignee].filter(Boolean);

  return (
    <div className="group relative h-full">
      <button
        type="button"
        className={clsx(
          "flex size-full flex-col gap-1 rounded-lg border p-2 text-left",
          selection?.has(task) ? "border-accent bg-active" : "bg-card hover:border-muted",
          needsUser(task, progress) && "shadow-[inset_2px_0_var(--theme-attention)]",
        )}
        {...button}
      >
        <span className="wrap-anywhere line-clamp-2 pr-6 font-medium">{task.title}</span>
        {state && (
          <span className="flex w-full items-center gap-1.5 text-xs">
            <StatusDot tone={state.tone} />
            <span className={clsx("mr-auto shrink-0", state.tone === "attention" && "text-attention")}>
              {state.text}
            </span>
            <CardFigures progress={progress} />
          </span>
        )}
        {detail && (
          <span className="w-full truncate text-muted text-xs" title={detail}>
            {detail}
          </span>
        )}
        <CardBadges task={task} waitsFor={waitsFor} />
        <span className="mt-auto flex w-full gap-2">
          <span className="min-w-0 flex-1 truncate text-muted text-xs">{facts.join(" · ")}</span>
          <DueDate task={task} />
          {progress?.check && <CheckMark status={progress.check} />}
        </span>
        <span className="flex w-full items-center gap-2 pr-6 text-muted text-xs">
          <span
            className={clsx("shrink-0 rounded-full border border-current/40 px-2", PRIORITY_CLASSES[task.priority])}
          >
            {t(`tasks.priorities.${task.priority}`)}
          </span>
          <span className="min-w-0 flex-1 truncate">{task.tags.map((tag) => `#${tag}`).join(" ")}</span>
          {task.sourceType !== "manual" && <span className="shrink-0">{t(`tasks.sources.${task.sourceType}`)}</span>}
        </span>
      </button>
      {selection && (
        <SelectBox
          task={task}
          selection={selection}
          className={clsx(
            "absolute right-0.5 bottom-0.5",
            selection.tasks.length === 0 &&
              "opacity-0 pointer-coarse:opacity-100 group-hover:opacity-100 has-focus-visible:opacity-100",
          )}
        />
      )}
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
