import dagre from "@dagrejs/dagre";

export const NODE_SIZE = { width: 208, height: 72 };

export interface Link {
  from: string;
  to: string;
}

export interface Point {
  x: number;
  y: number;
}

/** A place for each node, left to right in the order of their dependencies. */
export function autoLayout(ids: string[], links: Link[]): Map<string, Point> {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 24, ranksep: 64 });
  // Nodes are keyed by number, because dagre keeps them in plain objects and an id could be `constructor`.
  const numbers = new Map(ids.map((id, number) => [id, String(number)]));
  for (const number of numbers.values()) graph.setNode(number, { ...NODE_SIZE });
  for (const { from, to } of links) graph.setEdge(numbers.get(from) ?? "", numbers.get(to) ?? "", {});
  dagre.layout(graph);
  const corner = ({ x, y }: Point): Point => ({ x: x - NODE_SIZE.width / 2, y: y - NODE_SIZE.height / 2 });
  return new Map([...numbers].map(([id, number]) => [id, corner(graph.node(number))]));
}

/** Why a link cannot be added, if it cannot. */
export function linkProblem(links: Link[], { from, to }: Link): "duplicate" | "cycle" | undefined {
  if (links.some((link) => link.from === from && link.to === to)) return "duplicate";
  const reached = new Set([to]);
  for (const id of reached) {
    for (const link of links) if (link.from === id) reached.add(link.to);
  }
  return reached.has(from) ? "cycle" : undefined;
}
