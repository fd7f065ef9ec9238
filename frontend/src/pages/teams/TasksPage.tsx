import { Add01Icon, KanbanIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { PageHeader } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Notice } from "~/components/ui/Notice";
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
import { StartWorkButton } from "~/pages/work/StartWorkButton";

export function TasksPage(): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const navigate = useNavigate();
  const { id } = useParams({ strict: false });
  const [isCreating, setCreating] = useState(false);
  const board = useQuery(boardQuery(at));

  const close = (): void => {
    setCreating(false);
    // The dialog has already asked about anything unsaved.
    if (id) void navigate({ to: "/tasks", ignoreBlocker: true });
  };

  const task = useEditedItem(board.data, id, close);
  const isOpen = isCreating || !!task;
  const personas = useQuery({ ...agentsQuery(), enabled: isOpen }).data?.map(({ name }) => name) ?? [];
  const dispatchId = task?.dispatchId;
  const dispatch = useQuery({ ...dispatchQuery(dispatchId ?? "", at), enabled: !!dispatchId }).data;
  const readOnly = at !== undefined;
  useShortcut(SHORTCUTS.tasks.newTask, !readOnly && (() => setCreating(true)));
  useRequestedActions({ [t("tasks.new")]: () => setCreating(true) });

  const add = !readOnly && (
    <Button icon={Add01Icon} onClick={() => setCreating(true)}>
      {t("tasks.new")}
    </Button>
  );

  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader
        actions={
          <>
            {add}
            <StartWorkButton />
          </>
        }
      />
      {id && !task && board.data && !board.isFetching && (
        <div className="px-4 pt-4">
          <Notice tone="info" title={t("tasks.gone")} actions={<Button onClick={close}>{t("common.close")}</Button>} />
        </div>
      )}
      <QueryState query={board}>
        {(tasks) =>
          tasks.length === 0 ? (
            <EmptyState
              icon={KanbanIcon}
              title={t("tasks.empty")}
              description={readOnly ? undefined : t("tasks.emptyDetail")}
            />
          ) : (
            <Board
              saved={tasks}
              readOnly={readOnly}
              onOpen={({ id }) => navigate({ to: "/tasks/$id", params: { id } })}
            />
          )
        }
      </QueryState>
      {isOpen && (
        <TaskDialog
          key={id}
          task={task}
          dispatch={dispatchId ? dispatch : undefined}
          readOnly={readOnly}
          personas={personas}
          history={<AuditTrail filter={{ stream: `task/${id}`, at: at?.toString() }} />}
          onClose={close}
        />
      )}
    </div>
  );
}
