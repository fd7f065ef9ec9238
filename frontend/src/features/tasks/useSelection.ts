import { type ComponentProps, useMemo, useState } from "react";
import { isPressed, SHORTCUTS } from "~/lib/shortcuts";
import type { Task } from "./queries";

export interface Selection {
  /** In the order of the board. Cards that a filter hides are left out. */
  tasks: Task[];
  has: (task: Task) => boolean;
  set: (tasks: Task[]) => void;
  toggle: (task: Task) => void;
  /** The mouse and keys of a card's button. `group` is its column, and a plain click calls `open`. */
  handlers: (
    task: Task,
    group: Task[],
    open: () => void,
  ) => Required<Pick<ComponentProps<"button">, "onClick" | "onKeyDown">>;
}

export function useSelection(shown: Task[], readOnly: boolean): Selection {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const tasks = useMemo(
    () => (ids.size > 0 && !readOnly ? shown.filter(({ id }) => ids.has(id)) : []),
    [shown, ids, readOnly],
  );

  const add = (more: Task[]): void => setIds(new Set([...ids, ...more.map(({ id }) => id)]));
  const toggle = ({ id }: Task): void => {
    const next = new Set(ids);
    if (!next.delete(id)) next.add(id);
    setIds(next);
  };
  const extendTo = (task: Task, group: Task[]): void => {
    const anchorId = [...ids].at(-1);
    const to = group.indexOf(task);
    const anchor = group.findIndex(({ id }) => id === anchorId);
    const from = anchor < 0 ? to : anchor;
    add(group.slice(Math.min(from, to), Math.max(from, to) + 1));
  };

  return {
    tasks,
    has: ({ id }) => !readOnly && ids.has(id),
    set: (tasks) => setIds(new Set(tasks.map(({ id }) => id))),
    toggle,
    handlers: (task, group, open) => ({
      onClick: ({ shiftKey, ctrlKey, metaKey }) => {
        if (readOnly || !(shiftKey || ctrlKey || metaKey)) open();
        else if (shiftKey) extendTo(task, group);
        else toggle(task);
      },
      onKeyDown: (event) => {
        const is = (keys: string[]): boolean => keys.some((one) => isPressed(event.nativeEvent, one));
        if (is(SHORTCUTS.tasks.selectCard)) toggle(task);
        else if (is(SHORTCUTS.tasks.selectColumn)) add(group);
        else if (is(SHORTCUTS.tasks.clearSelection)) setIds(new Set());
        else return;
        event.preventDefault();
      },
    }),
  };
}
