import { Add01Icon, KanbanIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { agentsQuery } from "~/features/agents/queries";
import { Trail } from "~/features/audit/Trail";
import { dispatchQuery } from "~/features/dispatches/queries";
import { Board } from "~/features/tasks/Board";
import { boardQuery } from "~/features/tasks/queries";
import { TaskDialog } from "~/features/tasks/TaskDialog";
import { useAt } from "~/lib/moment";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useCurrent } from "~/lib/useCurrent";
import { PageHeader } from "./Page";

export function TasksPage(): ReactNode {
  const [{ t }, at] = [useTranslation(), useAt()];
  const [[open, setOpen], board] = [useState<{ id?: string }>(), useQuery(boardQuery(at))];
  const task = useCurrent(board.data, open?.id, () => setOpen(undefined));
  const personas = useQuery({ ...agentsQuery(), enabled: !!open }).data?.map(({ name }) => name) ?? [];
  const dispatchId = task?.dispatchId;
  const dispatch = useQuery({ ...dispatchQuery(dispatchId ?? "", at), enabled: !!dispatchId }).data;
  const readOnly = at !== undefined;
  useShortcut(SHORTCUTS.tasks.newTask, !readOnly && (() => setOpen({})));

  const add = !readOnly && (
    <Button look="primary" icon={Add01Icon} onClick={() => setOpen({})}>
      {t("tasks.new")}
    </Button>
  );
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title={t("screens.tasks")} actions={add} />
      <Loaded query={board}>
        {(tasks) =>
          tasks.length === 0 ? (
            <EmptyState
              icon={KanbanIcon}
              title={t("tasks.empty")}
              description={readOnly ? undefined : t("tasks.emptyDetail")}
            />
          ) : (
            <Board saved={tasks} readOnly={readOnly} onOpen={({ id }) => setOpen({ id })} />
          )
        }
      </Loaded>
      {open && (
        <TaskDialog
          key={open.id}
          task={task}
          dispatch={dispatchId ? dispatch : undefined}
          readOnly={readOnly}
          personas={personas}
          history={<Trail filter={{ stream: `task/${open.id}`, at: at?.toString() }} />}
          onClose={() => setOpen(undefined)}
        />
      )}
    </div>
  );
}
