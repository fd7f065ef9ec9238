import { Alert02Icon, Attachment01Icon, CheckListIcon, Comment01Icon, HourglassIcon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon, type IconShape } from "~/components/ui/Icon";
import { useAsOf } from "~/lib/asOf";
import { formatDay } from "~/lib/format";
import { dueState } from "./dueDate";
import type { Task } from "./queries";

export function hasBadges(task: Task, waitsFor: number): boolean {
  return waitsFor + task.checklist.length + task.commentCount + task.attachments.length > 0 || !!task.startRefusal;
}

function Badge({
  icon,
  label,
  text,
  isError,
}: {
  icon: IconShape;
  label: string;
  text?: string | number;
  isError?: boolean;
}): ReactNode {
  return (
    <span
      role="img"
      aria-label={label}
      title={label}
      className={clsx("flex shrink-0 items-center gap-1", isError && "text-danger")}
    >
      <Icon icon={icon} size={13} />
      {text}
    </span>
  );
}

/** `waitsFor` is the number of its dependencies that are not done. */
export function CardBadges({ task, waitsFor }: { task: Task; waitsFor: number }): ReactNode {
  const { t } = useTranslation();
  const { checklist, commentCount, attachments, startRefusal } = task;
  const [done, all] = [checklist.filter((item) => item.done).length, checklist.length];
  if (!hasBadges(task, waitsFor)) return null;
  return (
    <span className="flex items-center gap-2.5 overflow-hidden font-mono text-muted text-xs">
      {startRefusal && <Badge isError icon={Alert02Icon} label={`${t("board.notStarted")}: ${startRefusal}`} />}
      {waitsFor > 0 && <Badge icon={HourglassIcon} label={t("board.waitsFor", { count: waitsFor })} text={waitsFor} />}
      {all > 0 && (
        <Badge icon={CheckListIcon} label={t("board.checklist.progress", { done, all })} text={`${done}/${all}`} />
      )}
      {commentCount > 0 && (
        <Badge icon={Comment01Icon} label={t("board.comments.count", { count: commentCount })} text={commentCount} />
      )}
      {attachments.length > 0 && (
        <Badge
          icon={Attachment01Icon}
          label={t("board.files.count", { count: attachments.length })}
          text={attachments.length}
        />
      )}
    </span>
  );
}

export function DueDate({ task }: { task: Task }): ReactNode {
  const { t } = useTranslation();
  // The past is not judged by today's date.
  const state = useAsOf() === undefined ? dueState(task, Date.now()) : undefined;
  if (!task.dueDate) return null;
  const day = formatDay(task.dueDate);
  return (
    <span
      className={clsx(
        "shrink-0 text-xs",
        { overdue: "text-danger", today: "text-warning", none: "text-muted" }[state ?? "none"],
      )}
    >
      {state ? t(`board.due.${state}`, { day }) : t("tasks.due", { day })}
    </span>
  );
}
