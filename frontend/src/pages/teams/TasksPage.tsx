import { Add01Icon, KanbanIcon, SlidersHorizontalIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { PageHeader } from "~/app/shell/Page";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { agentsQuery } from "~/features/agents/queries";
import { Cards, VIEWS } from "~/features/tasks/Cards";
import { boardQuery } from "~/features/tasks/queries";
import { useAsOf } from "~/lib/asOf";
import { lazyComponent } from "~/lib/lazyComponent";
import { useIsReadOnly } from "~/lib/rights";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { storedChoice } from "~/lib/storage";
import { useEditedItem } from "~/lib/useEditedItem";
import { StartWorkButton } from "~/pages/work/StartWorkButton";

const OpenCard = lazyComponent(async () => (await import("./OpenCard")).OpenCard);
const ColumnsDialog = lazyComponent(async () => (await import("~/features/tasks/ColumnsDialog")).ColumnsDialog);
const NewCardDialog = lazyComponent(async () => (await import("~/features/tasks/NewCardDialog")).NewCardDialog);

/** The list begins with what needs the user, which suits a phone. */
const lastView = storedChoice("cardView", VIEWS, matchMedia("(width < 40rem)").matches ? "list" : "board");

export function TasksPage(): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const navigate = useNavigate();
  const { id } = useParams({ strict: false });
  const search = useSearch({ from: "/tasks" });
  const { view = lastView.get(), project } = search;
  const [isCreating, setCreating] = useState(false);
  const [isSettingRules, setSettingRules] = useState(false);
  const board = useQuery(boardQuery(at));

  const close = (): void => {
    void navigate({ to: "/tasks", search: true });
  };

  const task = useEditedItem(board.data, id, close);
  const agentNames = useQuery({ ...agentsQuery(), enabled: isCreating }).data?.map(({ name }) => name) ?? [];
  const readOnly = useIsReadOnly();
  useShortcut(SHORTCUTS.tasks.newTask, !readOnly && (() => setCreating(true)));
  useRequestedActions({
    [t("tasks.new")]: () => setCreating(true),
    [t("board.rules.title")]: () => setSettingRules(true),
  });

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
            {!readOnly && (
              <IconButton
                icon={SlidersHorizontalIcon}
                label={t("board.rules.title")}
                onClick={() => setSettingRules(true)}
              />
            )}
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
            <Cards
              saved={tasks}
              at={at}
              view={view}
              projectId={project}
              onProject={(id) =>
                navigate({ to: "/tasks", search: { ...search, project: id || undefined }, replace: true })
              }
              onView={(view) => {
                lastView.set(view);
                void navigate({ to: "/tasks", search: { view, project }, replace: true });
              }}
              onOpen={({ id }) => navigate({ to: "/tasks/$id", params: { id }, search: true })}
            />
          )
        }
      </QueryState>
      {task && <OpenCard key={id} task={task} onClose={close} />}
      {isSettingRules && <ColumnsDialog projectId={project} onClose={() => setSettingRules(false)} />}
      {isCreating && (
        <NewCardDialog
          initialValues={{ projectId: project }}
          agentNames={agentNames}
          onClose={() => setCreating(false)}
        />
      )}
    </div>
  );
}
