import { PlayIcon } from "@hugeicons/core-free-icons";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { type DragEvent, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { formatCount } from "~/lib/format";
import type { Column, Task } from "./queries";

export const DRAG_TYPE = "application/x-hermes-task";

export interface LaneRule {
  limit: number | null;
  startsCards: boolean;
  /** The cards that count towards the limit, whatever the filters show. */
  count: number;
}

interface Props {
  rule: LaneRule | undefined;
  column: Column;
  tasks: Task[];
  /** The card to keep in view and in focus. */
  focusedId: string | undefined;
  onDrop: (id: string, index: number) => void;
  heightOf: (task: Task) => number;
  renderCard: (task: Task, index: number) => ReactNode;
}

export function Lane({ column, rule, tasks, focusedId, onDrop, heightOf, renderCard }: Props): ReactNode {
  const { t } = useTranslation();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLUListElement>(null);
  const [gap, setGap] = useState<number>();

  const rows = useVirtualizer({
    count: tasks.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (tasks[index] ? heightOf(tasks[index]) : 0),
    overscan: 4,
  });

  // A card is taller while it shows a state, so the rows are laid out again when any height changes.
  const heights = tasks.reduce((hash, task) => (Math.imul(hash, 31) + heightOf(task)) | 0, 0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `heights` is what makes it run
  useLayoutEffect(() => rows.measure(), [heights, rows]);

  const focusedIndex = focusedId ? tasks.findIndex((task) => task.id === focusedId) : -1;

  useEffect(() => {
    if (focusedIndex < 0) return undefined;
    rows.scrollToIndex(focusedIndex);
    const timer = setTimeout(() => list.current?.querySelector<HTMLElement>(`[data-task="${focusedId}"]`)?.focus());
    return () => clearTimeout(timer);
  }, [focusedId, focusedIndex, rows]);

  const gapAt = ({ clientY }: DragEvent): number => {
    const offset = clientY - (list.current?.getBoundingClientRect().top ?? 0);
    const row = rows.getVirtualItems().findLast(({ start, size }) => start + size / 2 <= offset);
    return row ? row.index + 1 : 0;
  };

  return (
    <section
      aria-label={t(`tasks.columns.${column}`)}
      className="flex min-w-52 flex-1 flex-col rounded-xl border border-line-subtle bg-panel max-sm:min-w-72"
      onDragOver={(event) => {
        if (!event.dataTransfer.types.includes(DRAG_TYPE)) return;
        event.preventDefault();
        setGap(gapAt(event));
      }}
      onDragLeave={() => setGap(undefined)}
      onDrop={(event) => {
        setGap(undefined);
        onDrop(event.dataTransfer.getData(DRAG_TYPE), gapAt(event));
      }}
    >
      <h2 className="flex items-center gap-2 px-3 pt-3 pb-1 font-heading font-semibold">
        {t(`tasks.columns.${column}`)}
        {rule?.startsCards && (
          <span role="img" aria-label={t("board.rules.starts")} title={t("board.rules.starts")} className="text-accent">
            <Icon icon={PlayIcon} size={14} />
          </span>
        )}
        <span
          className={clsx(
            "ml-auto font-mono font-normal",
            rule?.limit && rule.count >= rule.limit ? "text-warning" : "text-muted",
          )}
        >
          {rule?.limit ? `${formatCount(rule.count)}/${formatCount(rule.limit)}` : formatCount(tasks.length)}
        </span>
      </h2>
      <div ref={scroller} className="relative min-h-0 flex-1 overflow-y-auto px-2">
        <ul ref={list} className="relative" style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start, size }) => {
            const task = tasks[index];
            return (
              task && (
                <li key={task.id} className="absolute inset-x-0 py-1" style={{ top: start, height: size }}>
                  {renderCard(task, index)}
                </li>
              )
            );
          })}
        </ul>
        {gap !== undefined && (
          <div
            className="pointer-events-none absolute inset-x-2 h-0.5 bg-accent"
            style={{ top: rows.measurementsCache[gap - 1]?.end ?? 0 }}
          />
        )}
      </div>
    </section>
  );
}
