import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { DateField } from "~/components/DateField";
import { Dialog, FormDialog } from "~/components/Dialog";
import { Disclosure } from "~/components/Disclosure";
import { Labelled, Select, TextArea, TextField } from "~/components/Fields";
import { Markdown } from "~/components/markdown/Markdown";
import { api, call, type Schemas } from "~/lib/api";
import { type Attempt, useForm } from "~/lib/form";
import type { Current } from "~/lib/useCurrent";
import { CardWork } from "./CardWork";
import { COLUMNS, PRIORITIES, type Task } from "./queries";

interface Props {
  /** As it is now. None for a new card. */
  task?: Current<Task>;
  /** What a new card starts as. */
  seed?: Schemas["TaskFields"];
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
    tags: task?.tags?.join(", ") ?? "",
    sourceLinks: task?.sourceLinks?.join(" ") ?? "",
  };
}

function fieldsOf({ tags, sourceLinks, ...rest }: Partial<Values>): Schemas["TaskFields"] {
  const filled = (items?: string[]): string[] | undefined => items?.filter((item) => item.trim());
  return { ...rest, tags: filled(tags?.split(/[,，]/)), sourceLinks: filled(sourceLinks?.split(/\s+/)) };
}

function change({ id, version }: Task, { changes, headers }: Attempt<Values>): Promise<Schemas["OneTask"]> {
  const body = { ...fieldsOf(changes), version };
  return call(api.PATCH("/api/tasks/{id}", { params: { path: { id } }, headers, body }));
}

export function TaskDialog({ task, seed, dispatch, readOnly, personas, history, onSaved, onClose }: Props): ReactNode {
  const [{ t }, personaList, saved] = [useTranslation(), useId(), valuesOf(task ?? seed)];
  const create = ({ values, headers }: Attempt<Values>): Promise<Schemas["OneTask"]> =>
    call(api.POST("/api/tasks", { headers, body: { ...seed, ...fieldsOf(values) } }));
  const form = useForm({
    // A card of the past has no draft.
    draft: readOnly ? "task/past" : `task/${task?.id ?? seed?.sourceId ?? "new"}`,
    about: task?.id ?? seed?.sourceId ?? undefined,
    saved,
    version: task?.version,
    isGone: task?.isGone,
    save: (attempt) => (task ? change(task, attempt) : create(attempt)),
    saveAsNew: create,
    amend: (made, attempt) => change(made.task, attempt),
    onSaved: () => {
      onSaved?.();
      onClose();
    },
    describe: (field) => ({
      label: t(`tasks.fields.${field}`),
      text: { column: t(`tasks.columns.${saved.column}`), priority: t(`tasks.priorities.${saved.priority}`) }[
        field as string
      ],
    }),
  });
  const { description, assignee } = form.values;
  const [[confirming, setConfirming], [previewing, setPreviewing]] = [
    useState(false),
    useState(!!description && description === saved.description),
  ];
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
  const [title, busy] = [t(task ? "tasks.card" : "tasks.new"), form.busy || run.isPending];

  const content = (
    <>
      <fieldset disabled={readOnly} className="grid min-w-0 grid-cols-2 gap-3">
        <div className="col-span-2">{input("title")}</div>
        <div className="col-span-2 grid grid-cols-1 gap-1">
          {previewing && description ? (
            <div className="rounded-lg border border-line-subtle p-3">
              <Markdown text={description} growing={false} />
            </div>
          ) : (
            <Labelled label={t("tasks.fields.description")}>
              <TextArea rows={4} onFocus={() => setPreviewing(false)} {...form.bind("description")} />
            </Labelled>
          )}
          {description && !readOnly && (
            <Button look="quiet" className="justify-self-end" onClick={() => setPreviewing(!previewing)}>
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
        <CardWork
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
  if (readOnly)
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
  const deletion = task && (
    <Button look="danger" onClick={(event) => (confirming && event.detail < 2 ? remove.mutate() : setConfirming(true))}>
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
