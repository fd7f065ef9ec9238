// Draws the knowledge graph on a canvas, which stays fast with thousands of notes.

import { drag } from "d3-drag";
import { forceLink, forceManyBody, forceSimulation, forceX, forceY, type SimulationNodeDatum } from "d3-force";
import { pointer, select } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import type { Schemas } from "~/lib/api/client";
import { resolveColour } from "~/lib/colours";

export type GraphNode = Schemas["KnowledgeNode"] & SimulationNodeDatum;

export const PALETTE = [
  "--accent-blue",
  "--accent-green",
  "--accent-orange",
  "--accent-purple",
  "--theme-danger",
  "--theme-warning",
];
const MAX_LABELS = 80;

export interface GraphStyle {
  /** The CSS variable that colours each note type. */
  colours: Map<string, string>;
  current?: string;
  found?: Set<string>;
}

const radius = ({ size }: GraphNode): number => Math.min(3 + Math.sqrt(size) / 10, 16);

/** `positions` remembers where each note was, so that a filter or a new note does not scatter the rest. */
export function drawGraph(
  canvas: HTMLCanvasElement,
  graph: Schemas["KnowledgeGraph"],
  positions: Map<string, GraphNode>,
  onOpen: (id: string) => void,
): { show: (style: GraphStyle) => void; stop: () => void } {
  const nodes = graph.nodes.map((node): GraphNode => ({ ...positions.get(node.id), ...node }));
  for (const node of nodes) positions.set(node.id, node);

  const links = graph.edges.flatMap((edge) => {
    const source = positions.get(edge.source);
    const target = positions.get(edge.target);
    return source && target ? [{ source, target }] : [];
  });

  // A small graph shows its labels, so its nodes need more room.
  const spread = nodes.length <= MAX_LABELS ? 2 : 1;

  const simulation = forceSimulation(nodes)
    .force("links", forceLink(links).distance(60 * spread))
    .force(
      "repulsion",
      forceManyBody()
        .strength(-120 * spread)
        .theta(1.5),
    )
    .force("x", forceX())
    .force("y", forceY())
    .alphaDecay(0.04)
    .stop();

  const context = canvas.getContext("2d");
  const surface = select<HTMLCanvasElement, unknown>(canvas);
  let view = zoomIdentity;
  let style: GraphStyle = { colours: new Map() };
  let hovered: GraphNode | undefined;
  let userMovedView = false;
  let frame = 0;
  let resolvedColours = new Map<string, string>();

  const colourOf = (variable: string): string => {
    const resolved = resolvedColours.get(variable) ?? resolveColour(variable);
    resolvedColours.set(variable, resolved);
    return resolved;
  };

  const zooming = zoom<HTMLCanvasElement, unknown>()
    .scaleExtent([0.02, 6])
    .on("zoom", ({ transform, sourceEvent }) => {
      view = transform;
      userMovedView ||= !!sourceEvent;
      if (sourceEvent) redraw();
    });

  const fit = (): void => {
    const extent = (axis: "x" | "y"): number =>
      nodes.reduce((most, node) => Math.max(most, Math.abs(node[axis] ?? 0)), 0) + 60;
    const width = canvas.clientWidth / 2;
    const height = canvas.clientHeight / 2;
    surface.call(
      zooming.transform,
      zoomIdentity.translate(width, height).scale(Math.min(width / extent("x"), height / extent("y"), 1.5)),
    );
  };

  const paint = (): void => {
    if (!context) return;
    if (!userMovedView) fit();
    Object.assign(canvas, {
      width: canvas.clientWidth * devicePixelRatio,
      height: canvas.clientHeight * devicePixelRatio,
    });
    context.scale(devicePixelRatio, devicePixelRatio);
    const screenPosition = ({ x = 0, y = 0 }: GraphNode): [number, number] => view.apply([x, y]);
    Object.assign(context, { strokeStyle: colourOf("--theme-muted"), globalAlpha: 0.3 });
    for (const { source, target } of links) {
      context.beginPath();
      context.moveTo(...screenPosition(source));
      context.lineTo(...screenPosition(target));
      context.stroke();
    }

    const inView = nodes.filter((node) => {
      const [x, y] = screenPosition(node);
      return x > -20 && x < canvas.clientWidth + 20 && y > -20 && y < canvas.clientHeight + 20;
    });

    Object.assign(context, {
      font: '12px "Inter Variable", sans-serif',
      textAlign: "center",
      lineWidth: 2,
      strokeStyle: colourOf("--theme-text"),
    });
    for (const node of inView) {
      const [x, y] = screenPosition(node);
      const size = Math.max(radius(node) * view.k, 2);
      const isChosen = node.id === style.current || node === hovered;
      context.globalAlpha = !style.found || style.found.has(node.id) ? 1 : 0.35;
      context.fillStyle = colourOf(style.colours.get(node.type ?? "") ?? "--theme-muted");
      context.beginPath();
      context.arc(x, y, size, 0, 2 * Math.PI);
      context.fill();
      if (isChosen || node.fx != null) context.stroke();
      context.fillStyle = colourOf("--theme-text");
      if (isChosen || (inView.length <= MAX_LABELS && view.k * spread > 0.7)) {
        context.fillText(node.title.length > 24 ? `${node.title.slice(0, 23)}…` : node.title, x, y + size + 14);
      }
    }
    canvas.dataset.drawn = String(nodes.length);
  };

  const reducesMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;

  const step = (): void => {
    frame = 0;
    const isSettling = simulation.alpha() > 0.01;
    if (isSettling) simulation.tick(reducesMotion ? 5 : 1);
    if (!isSettling || !reducesMotion || simulation.alphaTarget() > 0) paint();
    if (isSettling) redraw();
  };

  const redraw = (): void => {
    frame ||= requestAnimationFrame(step);
  };

  const nodeAt = (event: Event): GraphNode | undefined => {
    const source = event instanceof MouseEvent ? event : ((event as TouchEvent).touches[0] ?? event);
    const [x, y] = view.invert(pointer(source, canvas));
    return simulation.find(x, y, Math.max(16, 12 / view.k));
  };

  const dragging = drag<HTMLCanvasElement, unknown, { node: GraphNode } | undefined>()
    .subject(({ sourceEvent, x, y }) => {
      const node = nodeAt(sourceEvent);
      return node && { node, x, y };
    })
    .clickDistance(4)
    .on("drag", ({ subject, x, y }) => {
      [subject.node.fx, subject.node.fy] = view.invert([x, y]);
      userMovedView = true;
      simulation.alpha(0.1).alphaTarget(0.1);
      redraw();
    })
    .container(canvas)
    .on("end", () => simulation.alphaTarget(0));

  surface.call(dragging).call(zooming).on("dblclick.zoom", null);
  surface.on("click.graph", (event) => {
    const node = nodeAt(event);
    if (node) onOpen(node.id);
  });
  surface.on("dblclick.graph", (event) => {
    Object.assign(nodeAt(event) ?? {}, { fx: null, fy: null });
    simulation.alpha(0.2);
    redraw();
  });
  surface.on("pointermove.graph", (event) => {
    if (hovered !== nodeAt(event)) redraw();
    hovered = nodeAt(event);
  });
  const resizing = new ResizeObserver(redraw);
  resizing.observe(canvas);

  return {
    show: (next) => {
      style = next;
      resolvedColours = new Map();
      redraw();
    },
    stop: () => {
      cancelAnimationFrame(frame);
      resizing.disconnect();
      surface.on(".drag .zoom .graph", null);
    },
  };
}
