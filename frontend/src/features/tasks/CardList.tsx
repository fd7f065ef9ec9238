import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { type ReactNode, useMemo, useRef } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/ui/StatusBadge";
import { formatCount } from "~/lib/format";
import { CardBadges, DueDate } from "./CardBadges";
import { CardFigures } from "./CardFigures";
import { CheckMark } from "./CheckResult";
import { needsUser, stateDetail, stateLabel } from "./cardState";
import type { Column, Progress, Task, ViewProps } from "./queries";
import { SelectBox } from "./SelectBox";
import { PRIORITY_CLASSES } from "./TaskCard";
import type { Selection } from "./useSelection";

const GROUPS = ["needsYou", "in_progress", "todo", "backlog", "done"] as const;

type Row = { name: "needsYou" | Column; group: Task[]; task?: Task };

function Cells({
  task,
  progress,
  waitsFor,
}: {
  task: Task;
  progress: Progress | undefined;
  waitsFor: number;
}): ReactNode {
  const { t } = useTranslation();
  const state = progress && stateLabel(task, progress);
  const tags = task.tags.map((tag) => `#${tag}`).join(" ");

  return (
    <>
      <span className="truncate font-medium max-md:col-span-3">{task.title}</span>
      <span
        className={clsx(
          "flex items-center gap-1.5 text-xs max-md:empty:hidden",
          state?.tone === "attention" && "text-attention",
        )}
      >
        {state && <StatusDot tone={state.tone} />}
        {state?.text ?? (task.column === "review" && t("tasks.columns.review"))}
      </span>
      <span className="flex min-w-0 gap-2">
        {progress?.check && <CheckMark status={progress.check} />}
        {!stateDetail(progress) && <DueDate task={task} />}
        <CardBadges task={task} waitsFor={waitsFor} />
        <span className="truncate text-muted text-xs">{stateDetail(progress) || tags}</span>
      </span>
      <span className="truncate text-muted text-xs max-xl:hidden">{task.assignee}</span>
      <span className={clsx("text-xs max-xl:hidden", PRIORITY_CLASSES[task.priority])}>
        {t(`tasks.priorities.${task.priority}`)}
      </span>
      <span className="flex justify-end">{progress && <CardFigures progress={progress} />}</span>
    </>
  );
}

/** The cards as rows. Those that need the user come first, whatever their column. */
export function CardList({
  tasks,
  progress,
  waiting,
  selection,
  readOnly,
  onOpen,
}: ViewProps & { selection: Selection }): ReactNode {
  const { t } = useTranslation();
  const scroller = useRef<HTMLDivElement>(null);

  const rows = useMemo(() => {
    const groupOf = (task: Task): Row["name"] => (needsUser(task, progress.get(task.id)) ? "needsYou" : task.column);
    // As in the inbox: what holds up an agent, then what has failed, then what is ready for review.
    const urgencyOf = ({ id }: Task): number => ["failed", "needs_you"].indexOf(progress.get(id)?.state ?? "");
    return GROUPS.flatMap((name): Row[] => {
      const group = tasks.filter((task) => groupOf(task) === name);
      if (name === "needsYou") group.sort((a, b) => urgencyOf(b) - urgencyOf(a));
      return group.length > 0 ? [{ name, group }, ...group.map((task) => ({ name, group, task }))] : [];
    });
  }, [tasks, progress]);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 40,
    overscan: 8,
  });

  const focusNext = (index: number, by: number): void => {
    const next = (rows[index + by]?.task ?? rows[index + 2 * by]?.task)?.id;
    scroller.current?.querySelector<HTMLElement>(`[data-task="${next}"]`)?.focus();
  };

  const content = ({ name, group, task }: Row, index: number): ReactNode => {
    if (!task) {
      return (
        <h2 className="flex h-10 items-center gap-2 bg-panel px-3 font-heading font-semibold">
          {name === "needsYou" ? (
            <span className="text-attention">{t("inbox.needsYou")}</span>
          ) : (
            t(`tasks.columns.${name}`)
          )}
          <span className="font-mono font-normal text-muted">{formatCount(group.length)}</span>
        </h2>
      );
    }
    const { onClick, onKeyDown } = selection.handlers(task, group, () => onOpen(task));
    return (
      <div
        className={clsx(
          "flex items-center border-line-subtle border-t pl-1",
          selection.has(task) ? "bg-active" : "hover:bg-hover",
        )}
      >
        {!readOnly && <SelectBox task={task} selection={selection} />}
        <button
          type="button"
          data-task={task.id}
          className="grid min-h-9.75 min-w-0 flex-1 grid-cols-[auto_minmax(0,1fr)_auto] content-center items-center gap-x-3 px-2 text-left -outline-offset-2 max-md:h-14 md:grid-cols-[minmax(0,3fr)_6rem_minmax(0,2fr)_8rem] xl:grid-cols-[minmax(0,3fr)_6rem_minmax(0,2fr)_5rem_4rem_8rem]"
          onClick={onClick}
          onKeyDown={(event) => {
            const by = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
            if (!by || event.ctrlKey || event.metaKey) return onKeyDown(event);
            event.preventDefault();
            focusNext(index, by);
          }}
        >
          <Cells task={task} progress={progress.get(task.id)} waitsFor={waiting.get(task.id) ?? 0} />
        </button>
      </div>
    );
  };

  return (
    <div
      ref={scroller}
      className="relative min-h-0 flex-1 overflow-y-auto rounded-xl border border-line-subtle bg-card"
    >
      {rows.length === 0 && <p className="p-4 text-muted">{t("tasks.noMatch")}</p>}
      <ul aria-label={t("palette.groups.cards")} className="relative" style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          return (
            row && (
              <li
                key={row.task?.id ?? row.name}
                ref={(element) => virtual.measureElement(element)}
                data-index={index}
                className="absolute inset-x-0"
                style={{ top: start }}
              >
                {content(row, index)}
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}
