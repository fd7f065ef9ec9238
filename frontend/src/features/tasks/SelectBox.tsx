import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Task } from "./queries";
import type { Selection } from "./useSelection";

export function SelectBox({
  task,
  selection,
  className,
}: {
  task: Task;
  selection: Selection;
  className?: string;
}): ReactNode {
  const { t } = useTranslation();
  return (
    <label className={clsx("grid size-8 shrink-0 cursor-pointer place-items-center", className)}>
      <input
        type="checkbox"
        aria-label={t("tasks.select", { title: task.title })}
        className="size-4 accent-accent"
        checked={selection.has(task)}
        onChange={() => selection.toggle(task)}
      />
    </label>
  );
}
