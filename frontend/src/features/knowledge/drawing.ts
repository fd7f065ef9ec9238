// The graph on a canvas, which stays quick with thousands of notes.

import { drag } from "d3-drag";
import { forceLink, forceManyBody, forceSimulation, forceX, forceY, type SimulationNodeDatum } from "d3-force";
import { pointer, select } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import type { Schemas } from "~/lib/api";
import { colour } from "~/lib/colours";

export type Dot = Schemas["KnowledgeNode"] & SimulationNodeDatum;

export const PALETTE = [
  "--accent-blue",
  "--accent-green",
  "--accent-orange",
  "--accent-purple",
  "--theme-danger",
  "--theme-warning",
];
const MAX_LABELS = 80;

export interface Look {
  /** The variable with each type's colour. */
  colours: Map<string, string>;
  current?: string;
  found?: Set<string>;
}

const radius = ({ size }: Dot): number => Math.min(3 + Math.sqrt(size) / 10, 16);

/** `places` keeps where each note was, so that a filter or a new note does not scatter the rest. */
export function drawGraph(
  canvas: HTMLCanvasElement,
  graph: Schemas["KnowledgeGraph"],
  places: Map<string, Dot>,
  onOpen: (id: string) => void,
): { show: (look: Look) => void; stop: () => void } {
  const dots = graph.nodes.map((node): Dot => ({ ...places.get(node.id), ...node }));
  for (const dot of dots) places.set(dot.id, dot);
  const links = graph.edges.flatMap((edge) => {
    const [source, target] = [places.get(edge.source), places.get(edge.target)];
    return source && target ? [{ source, target }] : [];
  });
  // Few enough to be labelled, so they need room for that.
  const spread = dots.length <= MAX_LABELS ? 2 : 1;
  const simulation = forceSimulation(dots)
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
  const [pen, surface] = [canvas.getContext("2d"), select<HTMLCanvasElement, unknown>(canvas)];
  let [view, look, hovered, isMoved, frame]: [typeof zoomIdentity, Look, Dot | undefined, boolean, number] = [
    zoomIdentity,
    { colours: new Map() },
    undefined,
    false,
    0,
  ];
  let inks = new Map<string, string>();
  const ink = (variable: string): string =>
    inks.get(variable) ?? inks.set(variable, colour(variable)).get(variable) ?? "";

  const zooming = zoom<HTMLCanvasElement, unknown>()
    .scaleExtent([0.02, 6])
    .on("zoom", ({ transform, sourceEvent }) => {
      view = transform;
      isMoved ||= !!sourceEvent;
      if (sourceEvent) redraw();
    });
  const fit = (): void => {
    const reach = (along: "x" | "y"): number =>
      dots.reduce((most, dot) => Math.max(most, Math.abs(dot[along] ?? 0)), 0) + 60;
    const [width, height] = [canvas.clientWidth / 2, canvas.clientHeight / 2];
    surface.call(
      zooming.transform,
      zoomIdentity.translate(width, height).scale(Math.min(width / reach("x"), height / reach("y"), 1.5)),
    );
  };
  const paint = (): void => {
    if (!pen) return;
    if (!isMoved) fit();
    Object.assign(canvas, {
      width: canvas.clientWidth * devicePixelRatio,
      height: canvas.clientHeight * devicePixelRatio,
    });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const at = ({ x = 0, y = 0 }: Dot): [number, number] => view.apply([x, y]);
    Object.assign(pen, { strokeStyle: ink("--theme-muted"), globalAlpha: 0.3 });
    for (const { source, target } of links) {
      pen.beginPath();
      pen.moveTo(...at(source));
      pen.lineTo(...at(target));
      pen.stroke();
    }
    const inView = dots.filter((dot) =>
      at(dot).every((along, axis) => along > -20 && along < (axis ? canvas.clientHeight : canvas.clientWidth) + 20),
    );
    Object.assign(pen, {
      font: '12px "Inter Variable", sans-serif',
      textAlign: "center",
      lineWidth: 2,
      strokeStyle: ink("--theme-text"),
    });
    for (const dot of inView) {
      const [[x, y], size, isChosen] = [
        at(dot),
        Math.max(radius(dot) * view.k, 2),
        dot.id === look.current || dot === hovered,
      ];
      pen.globalAlpha = !look.found || look.found.has(dot.id) ? 1 : 0.35;
      pen.fillStyle = ink(look.colours.get(dot.type ?? "") ?? "--theme-muted");
      pen.beginPath();
      pen.arc(x, y, size, 0, 2 * Math.PI);
      pen.fill();
      if (isChosen || dot.fx != null) pen.stroke();
      pen.fillStyle = ink("--theme-text");
      if (isChosen || (inView.length <= MAX_LABELS && view.k * spread > 0.7))
        pen.fillText(dot.title.length > 24 ? `${dot.title.slice(0, 23)}…` : dot.title, x, y + size + 14);
    }
    canvas.dataset.drawn = String(dots.length);
  };
  const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const step = (): void => {
    frame = 0;
    const isSettling = simulation.alpha() > 0.01;
    if (isSettling) simulation.tick(isStill ? 5 : 1);
    if (!isSettling || !isStill || simulation.alphaTarget() > 0) paint();
    if (isSettling) redraw();
  };
  const redraw = (): void => {
    frame ||= requestAnimationFrame(step);
  };

  const under = (event: Event): Dot | undefined =>
    simulation.find(
      ...view.invert(
        pointer(event instanceof MouseEvent ? event : ((event as TouchEvent).touches[0] ?? event), canvas),
      ),
      Math.max(16, 12 / view.k),
    );
  const dragging = drag<HTMLCanvasElement, unknown, { dot: Dot } | undefined>()
    .subject(({ sourceEvent, x, y }) => {
      const dot = under(sourceEvent);
      return dot && { dot, x, y };
    })
    .clickDistance(4)
    .on("drag", ({ subject, x, y }) => {
      [subject.dot.fx, subject.dot.fy] = view.invert([x, y]);
      isMoved = true;
      simulation.alpha(0.1).alphaTarget(0.1);
      redraw();
    })
    .container(canvas)
    .on("end", () => simulation.alphaTarget(0));
  surface.call(dragging).call(zooming).on("dblclick.zoom", null);
  surface.on("click.graph", (event) => {
    const dot = under(event);
    if (dot) onOpen(dot.id);
  });
  surface.on("dblclick.graph", (event) => {
    Object.assign(under(event) ?? {}, { fx: null, fy: null });
    simulation.alpha(0.2);
    redraw();
  });
  surface.on("pointermove.graph", (event) => {
    if (hovered !== under(event)) redraw();
    hovered = under(event);
  });
  const resizing = new ResizeObserver(redraw);
  resizing.observe(canvas);

  return {
    show: (next) => {
      [look, inks] = [next, new Map()];
      redraw();
    },
    stop: () => {
      cancelAnimationFrame(frame);
      resizing.disconnect();
      surface.on(".drag .zoom .graph", null);
    },
  };
}
