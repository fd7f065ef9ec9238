import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Dialog } from "~/components/Dialog";
import { Disclosure } from "~/components/Disclosure";
import { FormError, Labelled, Select, submitting, TextArea, TextField } from "~/components/Fields";
import { Markdown } from "~/components/markdown/Markdown";
import { api, call, type Schemas } from "~/lib/api";
import { CardWork } from "./CardWork";
import { COLUMNS, PRIORITIES, type Task } from "./queries";

interface Props {
  /** None for a new card. */
  task?: Task;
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

function asText(task: Task | Schemas["TaskFields"] | undefined): Record<string, string> {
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

export function TaskDialog({ task, seed, dispatch, readOnly, personas, history, onSaved, onClose }: Props): ReactNode {
  const [{ t }, personaList] = [useTranslation(), useId()];
  const [[opened], [confirming, setConfirming]] = [useState(() => asText(task ?? seed)), useState(false)];
  const [[description, setDescription], [previewing, setPreviewing]] = [
    useState(opened.description ?? ""),
    useState(!!opened.description),
  ];
  const [[assignee, setAssignee], form, thenRun] = [
    useState(opened.assignee),
    useRef<HTMLFormElement>(null),
    useRef(false),
  ];
  const params = { path: { id: task?.id ?? "" } };
  const save = useMutation({
    mutationFn: async ({ field, run }: { field: (name: string) => string; run: boolean }) => {
      // Only what was changed here is sent, so that someone else's change to another field stands.
      const typed = Object.keys(opened).map(
        (name) => [name, name === "description" ? description : field(name)] as const,
      );
      const lists: Record<string, RegExp> = { tags: /[,，]/, sourceLinks: /\s+/ };
      const changed = typed.filter(([name, value]) => value !== opened[name]);
      const body: Schemas["TaskFields"] = Object.fromEntries(
        changed.map(([name, value]) => [name, lists[name] ? value.split(lists[name]) : value]),
      );
      await (task
        ? call(api.PATCH("/api/tasks/{id}", { params, body }))
        : call(api.POST("/api/tasks", { body: { ...seed, ...body } })));
      if (run) await call(api.POST("/api/tasks/{id}/run", { params, body: {} }));
      onSaved?.();
    },
    onSuccess: onClose,
  });
  const remove = useMutation({ mutationFn: () => call(api.DELETE("/api/tasks/{id}", { params })), onSuccess: onClose });
  const input = (name: "title" | "dueDate" | "tags" | "sourceLinks", type = "text"): ReactNode => (
    <Labelled label={t(`tasks.fields.${name}`)}>
      <TextField name={name} type={type} defaultValue={opened[name]} required={name === "title"} autoComplete="off" />
    </Labelled>
  );
  const saveAndRun = (): void => {
    thenRun.current = true;
    form.current?.requestSubmit();
    thenRun.current = false;
  };
  const runner = readOnly ? undefined : personas.find((name) => name.toLowerCase() === assignee?.trim().toLowerCase());
  const title = t(task ? "tasks.card" : "tasks.new");

  return (
    <Dialog label={title} onClose={onClose}>
      <form
        ref={form}
        className="grid grid-cols-1 gap-3 p-6"
        onSubmit={submitting((field) => readOnly || save.isPending || save.mutate({ field, run: thenRun.current }))}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
          event.preventDefault();
          event.currentTarget.requestSubmit();
        }}
      >
        <h2 className="font-heading font-semibold text-base">{title}</h2>
        <fieldset disabled={readOnly} className="grid min-w-0 grid-cols-2 gap-3">
          <div className="col-span-2">{input("title")}</div>
          <div className="col-span-2 grid grid-cols-1 gap-1">
            {previewing ? (
              <div className="rounded-lg border border-line-subtle p-3">
                <Markdown text={description} growing={false} />
              </div>
            ) : (
              <Labelled label={t("tasks.fields.description")}>
                <TextArea rows={4} value={description} onChange={(event) => setDescription(event.target.value)} />
              </Labelled>
            )}
            {description && !readOnly && (
              <Button look="quiet" className="justify-self-end" onClick={() => setPreviewing(!previewing)}>
                {t(previewing ? "tasks.editDescription" : "tasks.preview")}
              </Button>
            )}
          </div>
          <Labelled label={t("tasks.fields.column")}>
            <Select name="column" defaultValue={opened.column}>
              {COLUMNS.map((column) => (
                <option key={column} value={column}>
                  {t(`tasks.columns.${column}`)}
                </option>
              ))}
            </Select>
          </Labelled>
          <Labelled label={t("tasks.fields.priority")}>
            <Select name="priority" defaultValue={opened.priority}>
              {PRIORITIES.map((priority) => (
                <option key={priority} value={priority}>
                  {t(`tasks.priorities.${priority}`)}
                </option>
              ))}
            </Select>
          </Labelled>
          <Labelled label={t("tasks.fields.assignee")}>
            <TextField
              name="assignee"
              list={personaList}
              value={assignee}
              onChange={({ target }) => setAssignee(target.value)}
              autoComplete="off"
            />
          </Labelled>
          <datalist id={personaList}>
            {[...new Set(personas)].map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          {input("dueDate", "date")}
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
        {task && <CardWork task={task} dispatch={dispatch} runner={runner} busy={save.isPending} onRun={saveAndRun} />}
        {task && (
          <Disclosure summary={t("tasks.history")} className="-mx-2">
            {history}
          </Disclosure>
        )}
        <FormError>{(save.error ?? remove.error)?.message}</FormError>
        <div className="flex justify-end gap-2">
          {task && !readOnly && (
            <Button
              look="danger"
              className="mr-auto"
              onClick={(event) => (confirming && event.detail < 2 ? remove.mutate() : setConfirming(true))}
            >
              {t(confirming ? "tasks.confirmDelete" : "common.delete")}
            </Button>
          )}
          <Button onClick={onClose}>{t(readOnly ? "common.close" : "common.cancel")}</Button>
          {!readOnly && (
            <Button type="submit" look="primary" disabled={save.isPending}>
              {t("common.save")}
            </Button>
          )}
        </div>
      </form>
    </Dialog>
  );
}
