import { Add01Icon, Delete02Icon, HierarchyIcon, Link01Icon, RedoIcon, UndoIcon } from "@hugeicons/core-free-icons";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Canvas, type CanvasSelection } from "~/components/flow/Canvas";
import { autoLayout, type Link, linkProblem, NODE_SIZE } from "~/components/flow/layout";
import { Button, IconButton } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { showToast } from "~/components/ui/Toasts";
import type { Schemas } from "~/lib/api/client";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { NodeFields } from "./NodeFields";
import type { Crew } from "./queries";
import { type Graph, useWorkflowDraft } from "./useWorkflowDraft";

const GAP = 64;

interface Props {
  crew: Crew;
  saved: Schemas["Workflow"] | null;
  /** The workflow as it was before it was cleared, so that it can be restored. */
  cleared?: Graph | null;
  readOnly: boolean;
}

export function WorkflowEditor({ crew, saved, cleared, readOnly }: Props): ReactNode {
  const { t } = useTranslation();

  const { graph, change, undo, redo, isSaved, resolveConflict, error, save } = useWorkflowDraft(
    crew.id,
    saved,
    readOnly,
  );

  const [picked, setPicked] = useState<CanvasSelection>();
  const [linking, setLinking] = useState(false);
  const [fitKey, setFitKey] = useState(0);
  const { tasks, edges } = graph;
  const task = tasks.find(({ id }) => id === picked);
  useShortcut(SHORTCUTS.workflow.undo, !readOnly && undo);
  useShortcut(SHORTCUTS.workflow.redo, !readOnly && redo);

  const edit = (id: string, fields: Partial<Schemas["WorkflowTask"]>, undoGroup?: string): void =>
    change({ edges, tasks: tasks.map((task) => (task.id === id ? { ...task, ...fields } : task)) }, undoGroup);
  const unlink = (removed: Link): void =>
    change({ tasks, edges: edges.filter(({ from, to }) => from !== removed.from || to !== removed.to) });

  const link = (added: Link): void => {
    const problem = linkProblem(edges, added);
    if (problem) showToast({ title: t(`flow.refused.${problem}`) }, 5000);
    else change({ tasks, edges: [...edges, added] });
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
      x: last ? last.x + NODE_SIZE.width + GAP : 0,
      y: last?.y ?? 0,
    };

    change({ edges, tasks: [...tasks, added] });
    setPicked(added.id);
    setLinking(false);
    setFitKey(fitKey + 1);
  };

  const remove = (): void => {
    if (typeof picked === "object") unlink(picked);
    else if (task) {
      change({
        tasks: tasks.filter((other) => other !== task),
        edges: edges.filter(({ from, to }) => from !== task.id && to !== task.id),
      });
    }
    setPicked(undefined);
  };

  const layOut = (): void => {
    const positions = autoLayout(
      tasks.map(({ id }) => id),
      edges,
    );
    change({ edges, tasks: tasks.map((task) => ({ ...task, ...positions.get(task.id) })) });
    setFitKey(fitKey + 1);
  };

  const pick = (next: CanvasSelection | undefined): void => {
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

  const hintName = () => {
    if (tasks.length === 0) return "empty";
    if (linking) return task ? "target" : "source";
    return typeof picked === "object" ? "edge" : "pick";
  };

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
          <Button variant="quiet" disabled={tasks.length === 0} onClick={() => change({ tasks: [], edges: [] })}>
            {t("flow.clear")}
          </Button>
          <span role="status" className="ml-auto text-muted text-xs">
            {!error && !resolveConflict && t(isSaved ? "flow.saved" : "flow.saving")}
          </span>
        </div>
      )}
      {resolveConflict && (
        <Notice
          tone="error"
          title={t("forms.clash")}
          detail={t("flow.clashDetail")}
          actions={
            <>
              <Button onClick={() => resolveConflict("theirs")}>{t("forms.takeTheirs")}</Button>
              <Button onClick={() => resolveConflict("mine")}>{t("forms.keepMine")}</Button>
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
                setFitKey(fitKey + 1);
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
            fitKey={fitKey}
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
            <p className="text-muted">{t(`flow.hints.${hintName()}`)}</p>
          )}
          {!linking && (task || typeof picked === "object") && (
            <Button variant="danger" icon={Delete02Icon} onClick={remove}>
              {t(task ? "flow.removeStep" : "flow.removeLink")}
            </Button>
          )}
        </fieldset>
      </div>
    </div>
  );
}
