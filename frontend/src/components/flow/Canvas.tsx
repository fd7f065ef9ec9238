// Steps and their dependencies on a canvas that pans and zooms. With `editing`, they can be moved and linked.

import "@xyflow/react/dist/style.css";
import "./canvas.css";
import {
  Background,
  Controls,
  Handle,
  MarkerType,
  type Node,
  type NodeChangeset,
  type NodeProps,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from "@xyflow/react";
import clsx from "clsx";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot, type Tone } from "~/components/ui/StatusBadge";
import { type Link, NODE_SIZE, type Point } from "./layout";

export interface Box extends Point {
  id: string;
  title: string;
  detail: string;
  status?: { tone: Tone; text: string };
}

/** A box's id, or a link. */
export type CanvasSelection = string | Link;

interface Props {
  label: string;
  boxes: Box[];
  links: Link[];
  picked: CanvasSelection | undefined;
  onPick: (picked: CanvasSelection | undefined) => void;
  editing?: { onMove: (id: string, to: Point) => void; onLink: (link: Link) => void };
  /** Whenever this value changes, the canvas zooms to fit all boxes. */
  fitKey: unknown;
  className: string;
}

const BORDERS: Record<Tone, string> = {
  active: "border-accent",
  attention: "border-attention",
  idle: "",
  warning: "border-warning",
  error: "border-danger",
  complete: "border-success/60",
};
const FIT = { minZoom: 0.05, maxZoom: 1, padding: "5%" } as const;

function BoxNode({ data: { box }, selected, isConnectable }: NodeProps<Node<{ box: Box }>>): ReactNode {
  const classes = "flex size-full flex-col justify-center rounded-lg border bg-card2 px-3";
  return (
    <div className={clsx(classes, box.status && BORDERS[box.status.tone], selected && "outline-2 outline-text")}>
      <Handle type="target" position={Position.Left} isConnectable={isConnectable} />
      <p className="truncate font-medium" title={box.title}>
        {box.title}
      </p>
      <p className="truncate text-muted text-xs">{box.detail}</p>
      {box.status && (
        <p className="flex items-center gap-2 text-xs">
          <StatusDot tone={box.status.tone} />
          {box.status.text}
        </p>
      )}
      <Handle type="source" position={Position.Right} isConnectable={isConnectable} />
    </div>
  );
}

const NODE_TYPES = { box: BoxNode };

function FitView({ when }: { when: unknown }): ReactNode {
  const { fitView } = useReactFlow();
  // biome-ignore lint/correctness/useExhaustiveDependencies: `when` is there to run it again
  useEffect(() => void fitView(FIT), [when, fitView]);
  return null;
}

export function Canvas({ label, boxes, links, picked, onPick, editing, fitKey, className }: Props): ReactNode {
  const { t } = useTranslation();
  const [dragged, setDragged] = useState<{ id: string; position: Point }>();
  const titles = new Map(boxes.map(({ id, title }) => [id, title]));

  const nodes: Node[] = boxes.map((box) => ({
    id: box.id,
    type: "box",
    data: { box },
    position: dragged?.id === box.id ? dragged.position : { x: box.x, y: box.y },
    selected: picked === box.id,
    ariaLabel: [box.title, box.status?.text].filter(Boolean).join(", "),
    measured: NODE_SIZE,
    ...NODE_SIZE,
  }));

  const edges = links.map(({ from, to }, number) => ({
    id: String(number),
    source: from,
    target: to,
    selected: typeof picked === "object" && picked.from === from && picked.to === to,
    ariaLabel: t("flow.link", { from: titles.get(from) ?? from, to: titles.get(to) ?? to }),
    markerEnd: { type: MarkerType.ArrowClosed, color: "var(--theme-muted)", width: 18, height: 18 },
  }));

  const onNodesChange = (changes: NodeChangeset): void => {
    for (const change of changes) {
      if (change.type === "select" && change.selected) onPick(change.id);
      if (change.type !== "position" || !change.position) continue;
      const { id, position, dragging } = change;
      setDragged(dragging ? { id, position } : undefined);
      if (!dragging) editing?.onMove(id, { x: Math.round(position.x), y: Math.round(position.y) });
    }
  };

  return (
    <section aria-label={label} className={clsx("overflow-hidden rounded-lg border bg-panel", className)}>
      <ReactFlowProvider initialMinZoom={FIT.minZoom}>
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          onNodesChange={onNodesChange}
          onEdgesChange={(changes) => {
            const chosen = [...changes].find((change) => change.type === "select" && change.selected);
            if (chosen?.type === "select") onPick(links[Number(chosen.id)]);
          }}
          onConnect={({ source, target }) => editing?.onLink({ from: source, to: target })}
          onPaneClick={() => onPick(undefined)}
          nodesDraggable={!!editing}
          nodesConnectable={!!editing}
          edgesFocusable={!!editing}
          deleteKeyCode={null}
          multiSelectionKeyCode={null}
          selectionKeyCode={null}
          // A read-only canvas leaves the mouse wheel to scroll the page.
          zoomOnScroll={!!editing}
          preventScrolling={!!editing}
          minZoom={FIT.minZoom}
          fitView
          fitViewOptions={FIT}
          ariaLabelConfig={{
            "controls.zoomIn.ariaLabel": t("flow.zoomIn"),
            "controls.zoomOut.ariaLabel": t("flow.zoomOut"),
            "controls.fitView.ariaLabel": t("flow.fit"),
          }}
        >
          <Background />
          <Controls showInteractive={false} fitViewOptions={FIT} />
          <FitView when={fitKey} />
        </ReactFlow>
      </ReactFlowProvider>
    </section>
  );
}
