import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { describeMode, ModeSelect } from "~/components/domain/ModeSelect";
import { Markdown } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { DateField } from "~/components/ui/DateField";
import { Dialog, FormDialog } from "~/components/ui/Dialog";
import { Disclosure } from "~/components/ui/Disclosure";
import { Labelled, Select, TextArea, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { COLUMNS, PRIORITIES, type Task } from "./queries";
import { TaskActivity } from "./TaskActivity";

interface Props {
  /** The task's current state. Undefined when creating a task. */
  task?: MaybeDeleted<Task>;
  /** What a new card starts as. */
  initialValues?: Schemas["TaskFields"];
  dispatch?: Schemas["Dispatch"];
  readOnly?: boolean;
  /** Offered as assignees. Any other name will do too. */
  personas: string[];
  history?: ReactNode;
  onSaved?: () => void;
  onClose: () => void;
}

type Values = ReturnType<typeof valuesOf>;

function valuesOf(task: Task | Schemas["TaskFields"] | undefined) {
  return {
    title: task?.title ?? "",
    description: task?.description ?? "",
    column: task?.column ?? "backlog",
    priority: task?.priority ?? "medium",
    assignee: task?.assignee ?? "",
    dueDate: task?.dueDate?.slice(0, 10) ?? "",
    mode: task?.mode ?? null,
    tags: task?.tags?.join(", ") ?? "",
    sourceLinks: task?.sourceLinks?.join(" ") ?? "",
  };
}

function fieldsOf({ tags, sourceLinks, ...rest }: Partial<Values>): Schemas["TaskFields"] {
  const filled = (items?: string[]): string[] | undefined => items?.filter((item) => item.trim());
  return { ...rest, tags: filled(tags?.split(/[,，]/)), sourceLinks: filled(sourceLinks?.split(/\s+/)) };
}

function updateTask({ id, version }: Task, { changes, headers }: SaveRequest<Values>): Promise<Schemas["OneTask"]> {
  const body = { ...fieldsOf(changes), version };
  return call(api.PATCH("/api/tasks/{id}", { params: { path: { id } }, headers, body }));
}

export function TaskDialog({
  task,
  initialValues,
  dispatch,
  readOnly,
  personas,
  history,
  onSaved,
  onClose,
}: Props): ReactNode {
  const { t } = useTranslation();
  const personaList = useId();
  const saved = valuesOf(task ?? initialValues);
  const create = ({ values, headers }: SaveRequest<Values>): Promise<Schemas["OneTask"]> =>
    call(api.POST("/api/tasks", { headers, body: { ...initialValues, ...fieldsOf(values) } }));

  const form = useForm({
    // A read-only task uses a key of its own, so that it does not show the draft of the present task.
    draft: readOnly ? "task/past" : `task/${task?.id ?? initialValues?.sourceId ?? "new"}`,
    about: task?.id ?? initialValues?.sourceId ?? undefined,
    saved,
    version: task?.version,
    isGone: task?.isGone,
    save: (attempt) => (task ? updateTask(task, attempt) : create(attempt)),
    saveAsNew: create,
    amend: (created, attempt) => updateTask(created.task, attempt),
    onSaved: () => {
      onSaved?.();
      onClose();
    },
    describe: (field) =>
      field === "mode"
        ? describeMode(saved.mode)
        : {
            label: t(`tasks.fields.${field}`),
            text: { column: t(`tasks.columns.${saved.column}`), priority: t(`tasks.priorities.${saved.priority}`) }[
              field as string
            ],
          },
  });

  const { description, assignee } = form.values;
  const [confirming, setConfirming] = useState(false);
  const [previewing, setPreviewing] = useState(!!description && description === saved.description);
  const params = { path: { id: task?.id ?? "" } };

  const run = useMutation({
    mutationFn: () => call(api.POST("/api/tasks/{id}/run", { params, body: {} })),
    onSuccess: onClose,
  });

  const remove = useMutation({
    mutationFn: () => call(api.DELETE("/api/tasks/{id}", { params })),
    onSuccess: () => {
      form.discard();
      onClose();
    },
  });

  const input = (name: "title" | "tags" | "sourceLinks"): ReactNode => (
    <Labelled label={t(`tasks.fields.${name}`)}>
      <TextField required={name === "title"} autoComplete="off" {...form.bind(name)} />
    </Labelled>
  );

  const runner = readOnly ? undefined : personas.find((name) => name.toLowerCase() === assignee.trim().toLowerCase());
  const title = t(task ? "tasks.card" : "tasks.new");
  const busy = form.busy || run.isPending;

  const content = (
    <>
      <fieldset disabled={readOnly} className="grid min-w-0 grid-cols-2 gap-3">
        <div className="col-span-2">{input("title")}</div>
        <div className="col-span-2 grid grid-cols-1 gap-1">
          {previewing && description ? (
            <div className="rounded-lg border border-line-subtle p-3">
              <Markdown text={description} streaming={false} />
            </div>
          ) : (
            <Labelled label={t("tasks.fields.description")}>
              <TextArea rows={4} onFocus={() => setPreviewing(false)} {...form.bind("description")} />
            </Labelled>
          )}
          {description && !readOnly && (
            <Button variant="quiet" className="justify-self-end" onClick={() => setPreviewing(!previewing)}>
              {t(previewing ? "tasks.editDescription" : "tasks.preview")}
            </Button>
          )}
        </div>
        <Labelled label={t("tasks.fields.column")}>
          <Select {...form.bind("column")}>
            {COLUMNS.map((column) => (
              <option key={column} value={column}>
                {t(`tasks.columns.${column}`)}
              </option>
            ))}
          </Select>
        </Labelled>
        <Labelled label={t("tasks.fields.priority")}>
          <Select {...form.bind("priority")}>
            {PRIORITIES.map((priority) => (
              <option key={priority} value={priority}>
                {t(`tasks.priorities.${priority}`)}
              </option>
            ))}
          </Select>
        </Labelled>
        <Labelled label={t("tasks.fields.assignee")}>
          <TextField list={personaList} autoComplete="off" {...form.bind("assignee")} />
        </Labelled>
        <datalist id={personaList}>
          {[...new Set(personas)].map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <Labelled label={t("tasks.fields.dueDate")}>
          <DateField type="date" value={form.values.dueDate} onChange={(dueDate) => form.set({ dueDate })} />
        </Labelled>
        <div className="col-span-2">
          <ModeSelect value={form.values.mode} onChange={(mode) => form.set({ mode })} />
        </div>
        <div className="col-span-2">{input("tags")}</div>
        <div className="col-span-2">{input("sourceLinks")}</div>
      </fieldset>
      {task?.sourceLinks.map((link) => (
        <a
          key={link}
          href={/^https?:/i.test(link) ? link : undefined}
          target="_blank"
          rel="noreferrer"
          className="truncate text-link text-xs underline"
        >
          {link}
        </a>
      ))}
      {task && !task.isGone && (
        <TaskActivity
          task={task}
          dispatch={dispatch}
          runner={runner}
          busy={busy}
          onRun={() => form.submit(() => run.mutate())}
        />
      )}
      {task && (
        <Disclosure summary={t("tasks.history")} className="-mx-2">
          {history}
        </Disclosure>
      )}
    </>
  );

  if (readOnly) {
    return (
      <Dialog label={title} onClose={onClose}>
        <div className="grid grid-cols-1 gap-4 p-6">
          <h2 className="font-heading font-semibold text-base">{title}</h2>
          {content}
          <Button className="justify-self-end" onClick={onClose}>
            {t("common.close")}
          </Button>
        </div>
      </Dialog>
    );
  }

  const deletion = task && (
    <Button
      variant="danger"
      onClick={(event) => {
        // The second click of a double click does not confirm.
        if (confirming && event.detail < 2) remove.mutate();
        else setConfirming(true);
      }}
    >
      {t(confirming ? "tasks.confirmDelete" : "common.delete")}
    </Button>
  );

  return (
    <FormDialog
      label={title}
      action={t("common.save")}
      form={form}
      busy={busy}
      error={run.error ?? remove.error}
      aside={deletion}
      onClose={onClose}
    >
      {content}
    </FormDialog>
  );
}
