import { Add01Icon, Delete02Icon, HierarchyIcon, Link01Icon, RedoIcon, UndoIcon } from "@hugeicons/core-free-icons";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { Canvas, type Picked } from "~/components/flow/Canvas";
import { arrange, type Link, NODE, obstacle } from "~/components/flow/layout";
import { Notice } from "~/components/Notice";
import { report } from "~/components/Toasts";
import type { Schemas } from "~/lib/api";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { NodeFields } from "./NodeFields";
import type { Crew } from "./queries";
import { type Graph, useWorkflowDraft } from "./useWorkflowDraft";

const GAP = 64;

interface Props {
  crew: Crew;
  saved: Schemas["Workflow"] | null;
  /** What it was before it was cleared. */
  cleared?: Graph | null;
  readOnly: boolean;
}

export function WorkflowEditor({ crew, saved, cleared, readOnly }: Props): ReactNode {
  const [{ t }, { graph, change, undo, redo, isSaved, settle, error, save }] = [
    useTranslation(),
    useWorkflowDraft(crew.id, saved, readOnly),
  ];
  const [[picked, setPicked], [linking, setLinking], [fit, setFit]] = [
    useState<Picked>(),
    useState(false),
    useState(0),
  ];
  const { tasks, edges } = graph;
  const task = tasks.find(({ id }) => id === picked);
  useShortcut(SHORTCUTS.workflow.undo, !readOnly && undo);
  useShortcut(SHORTCUTS.workflow.redo, !readOnly && redo);

  const edit = (id: string, fields: Partial<Schemas["WorkflowTask"]>, burst?: string): void =>
    change({ edges, tasks: tasks.map((task) => (task.id === id ? { ...task, ...fields } : task)) }, burst);
  const unlink = (gone: Link): void =>
    change({ tasks, edges: edges.filter(({ from, to }) => from !== gone.from || to !== gone.to) });
  const link = (wanted: Link): void => {
    const why = obstacle(edges, wanted);
    if (why) report({ title: t(`flow.refused.${why}`) }, 5000);
    else change({ tasks, edges: [...edges, wanted] });
  };
  const add = (): void => {
    let number = tasks.length + 1;
    while (tasks.some(({ id }) => id === `step-${number}`)) number += 1;
    const last = tasks.reduce<Schemas["WorkflowTask"] | undefined>(
      (right, task) => (right && right.x > task.x ? right : task),
      undefined,
    );
    const added = {
      id: `step-${number}`,
      label: t("flow.numbered", { number }),
      prompt: "",
      assigneeId: crew.members[tasks.length % crew.members.length]?.id ?? null,
      x: last ? last.x + NODE.width + GAP : 0,
      y: last?.y ?? 0,
    };
    change({ edges, tasks: [...tasks, added] });
    setPicked(added.id);
    setLinking(false);
    setFit(fit + 1);
  };
  const remove = (): void => {
    if (typeof picked === "object") unlink(picked);
    else if (task)
      change({
        tasks: tasks.filter((other) => other !== task),
        edges: edges.filter(({ from, to }) => from !== task.id && to !== task.id),
      });
    setPicked(undefined);
  };
  const layOut = (): void => {
    const places = arrange(
      tasks.map(({ id }) => id),
      edges,
    );
    change({ edges, tasks: tasks.map((task) => ({ ...task, ...places.get(task.id) })) });
    setFit(fit + 1);
  };
  const pick = (next: Picked | undefined): void => {
    const isSecondClick = linking && task && typeof next === "string" && next !== task.id;
    if (isSecondClick) link({ from: task.id, to: next });
    setPicked(isSecondClick ? undefined : next);
  };
  const toggleLinking = (): void => {
    setLinking(!linking);
    setPicked(undefined);
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (!readOnly && (key === "Delete" || key === "Backspace")) remove();
  };

  const workerOf = (id: string | null): string =>
    id === null
      ? t("crews.allMembers")
      : (crew.members.find((member) => member.id === id)?.displayName ?? t("flow.left"));
  const hint =
    tasks.length === 0
      ? "empty"
      : linking
        ? task
          ? "target"
          : "source"
        : typeof picked === "object"
          ? "edge"
          : "pick";
  return (
    <div className="grid grid-cols-1 gap-2">
      {!readOnly && (
        <div className="flex flex-wrap items-center gap-2">
          <Button icon={Add01Icon} onClick={add}>
            {t("flow.add")}
          </Button>
          <Button
            icon={Link01Icon}
            aria-pressed={linking}
            disabled={tasks.length < 2}
            className="aria-pressed:border-accent"
            onClick={toggleLinking}
          >
            {t("flow.connect")}
          </Button>
          <Button icon={HierarchyIcon} disabled={tasks.length === 0} onClick={layOut}>
            {t("flow.arrange")}
          </Button>
          <IconButton icon={UndoIcon} label={t("shortcuts.names.undo")} disabled={!undo} onClick={undo} />
          <IconButton icon={RedoIcon} label={t("shortcuts.names.redo")} disabled={!redo} onClick={redo} />
          <Button look="quiet" disabled={tasks.length === 0} onClick={() => change({ tasks: [], edges: [] })}>
            {t("flow.clear")}
          </Button>
          <span role="status" className="ml-auto text-muted text-xs">
            {!error && !settle && t(isSaved ? "flow.saved" : "flow.saving")}
          </span>
        </div>
      )}
      {settle && (
        <Notice
          tone="error"
          title={t("forms.clash")}
          detail={t("flow.clashDetail")}
          actions={
            <>
              <Button onClick={() => settle("theirs")}>{t("forms.takeTheirs")}</Button>
              <Button onClick={() => settle("mine")}>{t("forms.keepMine")}</Button>
            </>
          }
        />
      )}
      {cleared && isSaved && tasks.length === 0 && !readOnly && (
        <Notice
          tone="info"
          title={t("flow.cleared")}
          actions={
            <Button
              onClick={() => {
                change(cleared);
                setFit(fit + 1);
              }}
            >
              {t("flow.bringBack")}
            </Button>
          }
        />
      )}
      {error && (
        <Notice
          tone="error"
          title={t("flow.notSaved")}
          detail={error.message}
          actions={<Button onClick={save}>{t("common.retry")}</Button>}
        />
      )}
      <div className="grid grid-cols-1 gap-2 lg:grid-cols-[1fr_18rem]">
        {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the nodes and edges inside */}
        <div className="min-w-0" onKeyDown={onKeyDown}>
          <Canvas
            label={t("crews.tabs.workflow")}
            boxes={tasks.map(({ id, x, y, label, assigneeId }) => ({
              id,
              x,
              y,
              title: label || id,
              detail: workerOf(assigneeId),
            }))}
            links={edges}
            picked={picked}
            onPick={pick}
            editing={readOnly ? undefined : { onMove: edit, onLink: link }}
            fit={fit}
            className="h-[max(20rem,62dvh)] max-lg:h-80"
          />
        </div>
        <fieldset
          disabled={readOnly}
          className="grid min-w-0 grid-cols-1 content-start gap-3 rounded-lg border bg-card p-3"
        >
          {task && !linking ? (
            <NodeFields
              task={task}
              graph={graph}
              members={crew.members}
              onChange={(fields) => edit(task.id, fields, `${task.id} ${Object.keys(fields)}`)}
              onLink={(edge, isWanted) => (isWanted ? link(edge) : unlink(edge))}
            />
          ) : (
            <p className="text-muted">{t(`flow.hints.${hint}`)}</p>
          )}
          {!linking && (task || typeof picked === "object") && (
            <Button look="danger" icon={Delete02Icon} onClick={remove}>
              {t(task ? "flow.removeStep" : "flow.removeLink")}
            </Button>
          )}
        </fieldset>
      </div>
    </div>
  );
}
