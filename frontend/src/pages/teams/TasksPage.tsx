import { Add01Icon, KanbanIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { agentsQuery } from "~/features/agents/queries";
import { AuditTrail } from "~/features/audit/AuditTrail";
import { dispatchQuery } from "~/features/dispatches/queries";
import { Board } from "~/features/tasks/Board";
import { boardQuery } from "~/features/tasks/queries";
import { TaskDialog } from "~/features/tasks/TaskDialog";
import { useAsOf } from "~/lib/asOf";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useEditedItem } from "~/lib/useEditedItem";

export function TasksPage(): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const [open, setOpen] = useState<{ id?: string }>();
  const board = useQuery(boardQuery(at));
  const task = useEditedItem(board.data, open?.id, () => setOpen(undefined));
  const personas = useQuery({ ...agentsQuery(), enabled: !!open }).data?.map(({ name }) => name) ?? [];
  const dispatchId = task?.dispatchId;
  const dispatch = useQuery({ ...dispatchQuery(dispatchId ?? "", at), enabled: !!dispatchId }).data;
  const readOnly = at !== undefined;
  useShortcut(SHORTCUTS.tasks.newTask, !readOnly && (() => setOpen({})));

  const add = !readOnly && (
    <Button variant="primary" icon={Add01Icon} onClick={() => setOpen({})}>
      {t("tasks.new")}
    </Button>
  );

  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title={t("screens.tasks")} actions={add} />
      <QueryState query={board}>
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
      </QueryState>
      {open && (
        <TaskDialog
          key={open.id}
          task={task}
          dispatch={dispatchId ? dispatch : undefined}
          readOnly={readOnly}
          personas={personas}
          history={<AuditTrail filter={{ stream: `task/${open.id}`, at: at?.toString() }} />}
          onClose={() => setOpen(undefined)}
        />
      )}
    </div>
  );
}
