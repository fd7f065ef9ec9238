import { ArrowDown02Icon, ArrowRight01Icon, ArrowUp02Icon } from "@hugeicons/core-free-icons";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";

import type { Action } from "~/components/ui/Menu";
import { needsUser } from "./cardState";
import { DRAG_TYPE, Lane, type LaneRule } from "./Lane";
import { COLUMNS, type Column, type Task, type ViewProps } from "./queries";
import { cardHeight, TaskCard } from "./TaskCard";
import type { Move } from "./useMoves";
import type { Selection } from "./useSelection";

export function Board({
  tasks,
  progress,
  waiting,
  rules,
  selection,
  readOnly,
  move,
  onOpen,
}: ViewProps & { rules: Map<Column, LaneRule>; selection: Selection; move: Move }): ReactNode {
  const { t } = useTranslation();
  const [focusedId, setFocusedId] = useState<string>();
  const [announcement, announce] = useState("");
  const lanes = useMemo(
    () => new Map(COLUMNS.map((column) => [column, tasks.filter((task) => task.column === column)])),
    [tasks],
  );

  // A phone shows one column at a time. Until the user takes over, that is the first with a card that needs them.
  const row = useRef<HTMLDivElement>(null);
  const isTouched = useRef(false);
  useEffect(() => {
    if (isTouched.current || !matchMedia("(width < 40rem)").matches) return;
    const index = COLUMNS.findIndex((column) =>
      lanes.get(column)?.some((task) => needsUser(task, progress.get(task.id))),
    );
    row.current?.children[index]?.scrollIntoView({ inline: "center", block: "nearest" });
  }, [lanes, progress]);

  /** Moves a task. `gap` is an index into the lane as it is now, counting the moving card too. */
  const moveTask = (task: Task, column: Column, gap: number): void => {
    const lane = lanes.get(column) ?? [];
    const above = lane.slice(0, Math.max(gap, 0)).filter((other) => other.id !== task.id);
    if (task.column === column && lane[above.length]?.id === task.id) return;
    move(task, column, above.at(-1));
    announce(t("tasks.moved", { title: task.title, column: t(`tasks.columns.${column}`), place: above.length + 1 }));
  };

  const onKeyDown = (event: KeyboardEvent, task: Task, index: number): void => {
    const [across, down] =
      { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    const column = COLUMNS[COLUMNS.indexOf(task.column) + (across ?? Number.NaN)];
    if (!column || down === undefined) return;
    event.preventDefault();
    const lane = lanes.get(column) ?? [];
    if (event.shiftKey && !readOnly) moveTask(task, column, down > 0 ? index + 2 : index + down);
    setFocusedId(event.shiftKey ? task.id : lane[Math.min(index + down, lane.length - 1)]?.id);
  };

  const movesOf = (task: Task, index: number): Action[] => [
    ...COLUMNS.filter((column) => column !== task.column).map((column) => ({
      label: t("tasks.moveTo", { column: t(`tasks.columns.${column}`) }),
      icon: ArrowRight01Icon,
      run: () => moveTask(task, column, 0),
    })),
    ...(index > 0
      ? [{ label: t("tasks.up"), icon: ArrowUp02Icon, run: () => moveTask(task, task.column, index - 1) }]
      : []),
    ...(lanes.get(task.column)?.[index + 1]
      ? [{ label: t("tasks.down"), icon: ArrowDown02Icon, run: () => moveTask(task, task.column, index + 2) }]
      : []),
  ];

  const card = (task: Task, index: number): ReactNode => {
    const handlers = selection.handlers(task, lanes.get(task.column) ?? [], () => onOpen(task));
    return (
      <TaskCard
        task={task}
        progress={progress.get(task.id)}
        waitsFor={waiting.get(task.id) ?? 0}
        selection={readOnly ? undefined : selection}
        moves={readOnly ? [] : movesOf(task, index)}
        data-task={task.id}
        aria-describedby="card-hint"
        draggable={!readOnly}
        onDragStart={(event) => event.dataTransfer.setData(DRAG_TYPE, task.id)}
        onKeyDown={(event) => {
          handlers.onKeyDown(event);
          onKeyDown(event, task, index);
        }}
        onClick={handlers.onClick}
      />
    );
  };

  return (
    // Once the user turns to something else, a card that others move must not take the focus back.
    <div
      className="flex min-h-0 flex-1 flex-col"
      onPointerDownCapture={() => {
        isTouched.current = true;
        setFocusedId(undefined);
      }}
      onKeyDownCapture={(event) => {
        if (event.key === "Tab") setFocusedId(undefined);
      }}
    >
      <p role="status" className="sr-only">
        {announcement}
      </p>
      <div ref={row} className="flex min-h-0 flex-1 gap-3 overflow-x-auto">
        {COLUMNS.map((column) => (
          <Lane
            key={column}
            column={column}
            tasks={lanes.get(column) ?? []}
            focusedId={focusedId}
            heightOf={(task) => cardHeight(task, progress.get(task.id), waiting.get(task.id) ?? 0)}
            rule={rules.get(column)}
            renderCard={card}
            onDrop={(id, gap) => {
              const task = tasks.find((dragged) => dragged.id === id);
              if (task && !readOnly) moveTask(task, column, gap);
            }}
          />
        ))}
      </div>
    </div>
  );
}
