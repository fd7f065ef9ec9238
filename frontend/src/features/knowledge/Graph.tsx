import { NeuralNetworkIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import type { Schemas } from "~/lib/api/client";
import { formatCount } from "~/lib/format";
import { drawGraph, type GraphNode, PALETTE } from "./drawing";
import { graphQuery, matchesQuery } from "./queries";

type Notes = Schemas["KnowledgeGraph"];

interface Props {
  profile?: string;
  current?: string;
  onOpen: (path: string) => void;
}

/** The subgraph of the matching notes and their neighbours. */
function withNeighbours({ nodes, edges }: Notes, found: Set<string>): Notes {
  const near = edges.filter(({ source, target }) => found.has(source) || found.has(target));
  const kept = new Set([...found, ...near.flatMap(({ source, target }) => [source, target])]);
  return { nodes: nodes.filter(({ id }) => kept.has(id)), edges: near };
}

function GraphCanvas({ fullGraph, profile, current, onOpen }: Props & { fullGraph: Notes }): ReactNode {
  const { t } = useTranslation();
  const [searchText, setSearchText] = useState("");
  const canvas = useRef<HTMLCanvasElement>(null);
  const positions = useRef(new Map<string, GraphNode>());
  const paths = useQuery(matchesQuery(profile, searchText)).data?.paths;
  const isSearching = !!searchText.trim();
  const found = useMemo(() => (isSearching && paths ? new Set(paths) : undefined), [isSearching, paths]);
  const graph = useMemo(() => (found ? withNeighbours(fullGraph, found) : fullGraph), [fullGraph, found]);

  const colours = useMemo(() => {
    const types = new Map<string, number>();
    for (const { type } of fullGraph.nodes) if (type) types.set(type, (types.get(type) ?? 0) + 1);
    const commonest = [...types].sort(([, a], [, b]) => b - a).slice(0, PALETTE.length);
    return new Map(commonest.map(([type], rank) => [type, PALETTE[rank] ?? ""]));
  }, [fullGraph]);

  const [drawing, setDrawing] = useState<ReturnType<typeof drawGraph>>();
  const open = useEffectEvent(onOpen);

  useEffect(() => {
    if (!canvas.current) return;
    const started = drawGraph(canvas.current, graph, positions.current, (id) => open(id));
    setDrawing(started);
    return started.stop;
  }, [graph]);

  useEffect(() => drawing?.show({ colours, current, found }), [drawing, colours, current, found]);
  const size = t("knowledge.size", { notes: formatCount(graph.nodes.length), links: formatCount(graph.edges.length) });

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 p-2 text-muted text-xs">
        <SearchField
          label={t("knowledge.search")}
          value={searchText}
          onChange={setSearchText}
          className="text-sm text-text"
        />
        <span role="status">{size}</span>
        {[...colours].map(([type, variable]) => (
          <span key={type} className="flex max-w-40 items-center gap-1.5">
            <span className="size-2 shrink-0 rounded-full" style={{ background: `var(${variable})` }} />
            <span className="truncate">{type}</span>
          </span>
        ))}
      </div>
      <div className="relative min-h-0 flex-1">
        <canvas
          ref={canvas}
          role="img"
          aria-label={`${t("knowledge.graph")}: ${size}`}
          className="absolute inset-0 size-full"
        />
      </div>
      <p className="p-2 text-muted text-xs">{t("knowledge.hint")}</p>
    </div>
  );
}

export function Graph(props: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <QueryState query={useQuery(graphQuery(props.profile))}>
      {(fullGraph) =>
        fullGraph.nodes.length > 0 ? (
          <GraphCanvas fullGraph={fullGraph} {...props} />
        ) : (
          <EmptyState
            icon={NeuralNetworkIcon}
            title={t("knowledge.noGraph")}
            description={t("knowledge.noGraphDetail")}
          />
        )
      }
    </QueryState>
  );
}
