import { NeuralNetworkIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { SearchField } from "~/components/SearchField";
import type { Schemas } from "~/lib/api";
import { formatCount } from "~/lib/format";
import { type Dot, drawGraph, PALETTE } from "./drawing";
import { graphQuery, matchesQuery } from "./queries";

type Notes = Schemas["KnowledgeGraph"];

interface Props {
  profile?: string;
  current?: string;
  onOpen: (path: string) => void;
}

/** What was found, and its neighbours. */
function around({ nodes, edges }: Notes, found: Set<string>): Notes {
  const near = edges.filter(({ source, target }) => found.has(source) || found.has(target));
  const kept = new Set([...found, ...near.flatMap(({ source, target }) => [source, target])]);
  return { nodes: nodes.filter(({ id }) => kept.has(id)), edges: near };
}

function Drawn({ whole, profile, current, onOpen }: Props & { whole: Notes }): ReactNode {
  const [{ t }, [words, setWords]] = [useTranslation(), useState("")];
  const canvas = useRef<HTMLCanvasElement>(null);
  const places = useRef(new Map<string, Dot>());
  const paths = useQuery(matchesQuery(profile, words)).data?.paths;
  const isSearching = !!words.trim();
  const found = useMemo(() => (isSearching && paths ? new Set(paths) : undefined), [isSearching, paths]);
  const graph = useMemo(() => (found ? around(whole, found) : whole), [whole, found]);
  const colours = useMemo(() => {
    const types = new Map<string, number>();
    for (const { type } of whole.nodes) if (type) types.set(type, (types.get(type) ?? 0) + 1);
    const commonest = [...types].sort(([, a], [, b]) => b - a).slice(0, PALETTE.length);
    return new Map(commonest.map(([type], rank) => [type, PALETTE[rank] ?? ""]));
  }, [whole]);
  const [drawing, setDrawing] = useState<ReturnType<typeof drawGraph>>();
  const open = useEffectEvent(onOpen);
  useEffect(() => {
    if (!canvas.current) return;
    const made = drawGraph(canvas.current, graph, places.current, (id) => open(id));
    setDrawing(made);
    return made.stop;
  }, [graph]);
  useEffect(() => drawing?.show({ colours, current, found }), [drawing, colours, current, found]);
  const size = t("knowledge.size", { notes: formatCount(graph.nodes.length), links: formatCount(graph.edges.length) });
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 p-2 text-muted text-xs">
        <SearchField label={t("knowledge.search")} value={words} onChange={setWords} className="text-sm text-text" />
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
    <Loaded query={useQuery(graphQuery(props.profile))}>
      {(whole) =>
        whole.nodes.length > 0 ? (
          <Drawn whole={whole} {...props} />
        ) : (
          <EmptyState
            icon={NeuralNetworkIcon}
            title={t("knowledge.noGraph")}
            description={t("knowledge.noGraphDetail")}
          />
        )
      }
    </Loaded>
  );
}
