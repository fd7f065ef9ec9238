import { ArrowDown02Icon, ArrowRight01Icon, ArrowUp02Icon } from "@hugeicons/core-free-icons";
import { type KeyboardEvent, type ReactNode, useId, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { Select } from "~/components/ui/Fields";
import type { Action } from "~/components/ui/Menu";
import { SearchField } from "~/components/ui/SearchField";
import { DRAG_TYPE, Lane } from "./Lane";
import { byOrder, COLUMNS, type Column, type Task } from "./queries";
import { TaskCard } from "./TaskCard";
import { useMoves } from "./useMoves";

interface Props {
  saved: Task[];
  readOnly: boolean;
  onOpen: (task: Task) => void;
}

export function Board({ saved, readOnly, onOpen }: Props): ReactNode {
  const { t } = useTranslation();
  const [tasks, move] = useMoves(saved);
  const hint = useId();
  const [tag, setTag] = useState("");
  const [search, setSearch] = useState("");
  const [focusedId, setFocusedId] = useState<string>();
  const [announcement, announce] = useState("");
  const tags = useMemo(() => [...new Set(saved.flatMap((task) => task.tags))].sort(), [saved]);

  const lanes = useMemo(() => {
    const words = search.trim().toLowerCase();
    const matches = (task: Task): boolean =>
      (!tag || task.tags.includes(tag)) &&
      (!words ||
        [task.title, task.description, task.assignee, ...task.tags.map((tag) => `#${tag}`)]
          .join("\n")
          .toLowerCase()
          .includes(words));
    const shown = tasks.filter(matches).sort(byOrder);
    return new Map(COLUMNS.map((column) => [column, shown.filter((task) => task.column === column)]));
  }, [tasks, tag, search]);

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

  const card = (task: Task, index: number): ReactNode => (
    <TaskCard
      task={task}
      moves={readOnly ? [] : movesOf(task, index)}
      data-task={task.id}
      aria-describedby={hint}
      draggable={!readOnly}
      onDragStart={(event) => event.dataTransfer.setData(DRAG_TYPE, task.id)}
      onKeyDown={(event) => onKeyDown(event, task, index)}
      onClick={() => onOpen(task)}
    />
  );

  return (
    // Once the user turns to something else, a card that others move must not take the focus back.
    <div
      className="flex min-h-0 flex-1 flex-col gap-3 p-4"
      onPointerDownCapture={() => setFocusedId(undefined)}
      onKeyDownCapture={(event) => {
        if (event.key === "Tab") setFocusedId(undefined);
      }}
    >
      <div className="flex items-center gap-2">
        <SearchField label={t("tasks.search")} value={search} onChange={setSearch} />
        <Select
          aria-label={t("tasks.tags")}
          className="max-w-48"
          value={tag}
          onChange={(event) => setTag(event.target.value)}
        >
          <option value="">{t("tasks.allTags")}</option>
          {[...new Set([...tags, tag])].filter(Boolean).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
        <p id={hint} className="ml-auto text-muted text-xs max-md:hidden">
          {!readOnly && t("tasks.hint")}
        </p>
        <p role="status" className="sr-only">
          {announcement}
        </p>
      </div>
      <div className="flex min-h-0 flex-1 gap-3 overflow-x-auto">
        {COLUMNS.map((column) => (
          <Lane
            key={column}
            column={column}
            tasks={lanes.get(column) ?? []}
            focusedId={focusedId}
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
