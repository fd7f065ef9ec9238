import { PlayIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { showToast } from "~/components/ui/Toasts";
import { ApiError, api, call } from "~/lib/api/client";
import { isOutcomeUnknown } from "~/lib/api/idempotency";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import type { Task } from "./queries";
import type { Selection } from "./useSelection";

const BAR = "rounded-lg border border-muted bg-card p-2 pl-4 shadow-2";

/** Runs the selected cards, and says which did not start and why. Those stay selected. */
export function SelectionBar({ selection }: { selection: Selection }): ReactNode {
  const { t } = useTranslation();
  const isStopped = useRef(false);
  const count = selection.tasks.length;

  const run = useMutation({
    mutationFn: async (tasks: Task[]) => {
      const refused: { task: Task; reason: string }[] = [];
      isStopped.current = false;
      for (const task of tasks) {
        try {
          if (isStopped.current) throw new Error(t("tasks.notTried"));
          await call(api.POST("/api/tasks/{id}/run", { params: { path: { id: task.id } }, body: {} }));
        } catch (error) {
          const isUnknown = error instanceof ApiError && isOutcomeUnknown(error.status);
          isStopped.current ||= isUnknown;
          refused.push({ task, reason: isUnknown ? t("tasks.maybeStarted") : (error as Error).message });
        }
      }
      return { started: tasks.length - refused.length, refused };
    },
    onSuccess: ({ started, refused }) => {
      selection.set(refused.map(({ task }) => task));
      if (refused.length === 0) showToast({ title: t("tasks.started", { count: started }) }, 4000);
    },
  });
  const start = (): void => run.mutate(selection.tasks);
  useShortcut(SHORTCUTS.tasks.runCards, count > 0 && !run.isPending && start);

  const clear = (): void => {
    isStopped.current = true;
    selection.set([]);
    if (!run.isPending) run.reset();
  };
  const { started = 0, refused = [] } = run.data ?? {};
  if (count === 0 && refused.length === 0 && !run.isPending) return null;

  return (
    <section aria-label={t("tasks.selection")} className={BAR}>
      {refused.length > 0 && (
        <div role="alert" className="mb-2 grid grid-cols-1 gap-1 border-line-subtle border-b py-2">
          <p className="font-medium">{t("tasks.partlyStarted", { started, all: started + refused.length })}</p>
          <div className="max-h-32 overflow-y-auto">
            <ShowMoreList items={refused}>
              {({ task: { id, title }, reason }) => (
                <p key={id} className="wrap-anywhere py-0.5 text-muted">
                  <Link to="/tasks/$id" params={{ id }} search className="mr-2 text-link underline">
                    {title}
                  </Link>
                  {reason}
                </p>
              )}
            </ShowMoreList>
          </div>
        </div>
      )}
      <div className="flex items-center gap-2">
        <p role="status" className="mr-auto">
          {t("tasks.selected", { count })}
        </p>
        <Button variant="quiet" onClick={clear}>
          {t(run.isPending ? "tasks.startNoMore" : "tasks.clearSelection")}
        </Button>
        <Button
          ignoreDoubleClick
          variant="primary"
          icon={PlayIcon}
          disabled={run.isPending || count === 0}
          onClick={start}
        >
          {t("tasks.runSelected")}
          <kbd aria-hidden className="pointer-coarse:hidden font-normal text-xs max-sm:hidden">
            {SHORTCUTS.tasks.runCards}
          </kbd>
        </Button>
      </div>
    </section>
  );
}
