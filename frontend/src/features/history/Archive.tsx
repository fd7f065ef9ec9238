// Every session, to browse.

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Select } from "~/components/Fields";
import { ListItem } from "~/components/ListItem";
import { Loaded } from "~/components/Loaded";
import { NearEdge } from "~/components/NearEdge";
import { SearchField } from "~/components/SearchField";
import { api, call, type Schemas } from "~/lib/api";
import { formatCompact, formatTotal, formatWhen } from "~/lib/format";
import { following } from "~/lib/queries";

const SORTS = ["activity", "created", "model", "messages", "tokens", "cost"] as const;
const KINDS = ["pinned", "archived", "imported"] as const;
const PAGE = 100;

interface Props {
  titleOf: (session: Schemas["Session"]) => string;
  /** Shown under the sessions while something is searched for. */
  renderHits: (words: string) => ReactNode;
}

export function Archive({ titleOf, renderHits }: Props): ReactNode {
  const [{ t }, scroller] = [useTranslation(), useRef<HTMLDivElement>(null)];
  const [asked, ask] = useState<{ q: string; sort?: (typeof SORTS)[number]; kind?: (typeof KINDS)[number] }>({ q: "" });
  const query = useInfiniteQuery({
    queryKey: ["archive", asked],
    queryFn: ({ pageParam }) =>
      call(api.GET("/api/session-history", { params: { query: { ...asked, offset: pageParam, limit: PAGE } } })),
    initialPageParam: 0,
    getNextPageParam: ({ total }, _, offset) => (offset + PAGE < total ? offset + PAGE : undefined),
    placeholderData: keepPreviousData,
    gcTime: 0,
    meta: following("session.", "run.requested", "run.completed"),
  });
  const cost = (usd: number | null, uncosted: number): string =>
    usd === null ? t("usage.unknown") : formatTotal(usd, uncosted);
  const row = (session: Schemas["Session"]): ReactNode => {
    const sorted = {
      model: session.latestModel,
      tokens: t("history.tokens", { tokens: formatCompact(session.totalTokens) }),
      cost: cost(session.costUsd, session.uncostedRuns),
    };
    const facts = [
      Object.entries(sorted).find(([name]) => name === asked.sort)?.[1],
      t("history.facts", { count: session.chatMessageCount, created: formatWhen(session.createdAt) }),
      session.importedFrom,
      session.archived && t("history.kinds.archived"),
    ];
    return (
      <ListItem
        key={session.key}
        to="/session-history"
        search={{ session: session.key }}
        label={titleOf(session)}
        description={<span className="truncate">{facts.filter(Boolean).join(" · ")}</span>}
        trailing={<span className="shrink-0 self-start text-muted text-xs">{formatWhen(session.updatedAt)}</span>}
        className="[contain-intrinsic-size:auto_52px] [content-visibility:auto]"
      />
    );
  };
  const list = ({ pages }: { pages: Schemas["SessionHistory"][] }): ReactNode => {
    const { total = 0, messages = 0, tokens = 0, costUsd = null, uncostedRuns = 0 } = pages[0] ?? {};
    const totals = t("history.totals", {
      count: total,
      messages: formatCompact(messages),
      tokens: formatCompact(tokens),
      cost: cost(costUsd, uncostedRuns),
    });
    return (
      <>
        <p className="px-3 py-2 text-muted text-xs">
          {total > 0 ? totals : t(asked.q || asked.kind ? "history.none" : "sessions.empty")}
        </p>
        {[...new Map(pages.flatMap((page) => page.sessions).map((session) => [session.key, session])).values()].map(
          row,
        )}
        {query.hasNextPage && (
          <NearEdge scroller={scroller} onNear={!query.isFetching && !query.isError && !asked.q && query.fetchNextPage}>
            <Button look="quiet" onClick={() => query.fetchNextPage()}>
              {t("common.more")}
            </Button>
          </NearEdge>
        )}
      </>
    );
  };
  return (
    <>
      <div className="grid grid-cols-2 gap-2 p-3">
        <SearchField
          label={t("history.search")}
          maxLength={1000}
          className="col-span-2"
          value={asked.q}
          onChange={(q) => ask({ ...asked, q })}
        />
        <Select
          aria-label={t("history.kind")}
          onChange={({ target }) => ask({ ...asked, kind: KINDS[target.selectedIndex - 1] })}
        >
          <option>{t("history.kinds.all")}</option>
          {KINDS.map((kind) => (
            <option key={kind}>{t(`history.kinds.${kind}`)}</option>
          ))}
        </Select>
        <Select
          aria-label={t("history.sort")}
          onChange={({ target }) => ask({ ...asked, sort: SORTS[target.selectedIndex] })}
        >
          {SORTS.map((sort) => (
            <option key={sort}>{t(`history.sorts.${sort}`)}</option>
          ))}
        </Select>
      </div>
      <div ref={scroller} className="relative min-h-0 flex-1 overflow-y-auto px-2 pb-2">
        <Loaded query={query}>{list}</Loaded>
        {asked.q.trim() && (
          <>
            <h2 className="px-3 pt-4 font-medium text-muted text-xs">{t("search.messages")}</h2>
            {renderHits(asked.q)}
          </>
        )}
      </div>
    </>
  );
}
