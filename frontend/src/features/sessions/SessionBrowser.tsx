// A searchable, sortable list of all sessions.

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Select } from "~/components/ui/Fields";
import { ListItem } from "~/components/ui/ListItem";
import { LoadMoreTrigger } from "~/components/ui/LoadMoreTrigger";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { formatCompact, formatTimeOrDate, formatTotalCost } from "~/lib/format";

const SORTS = ["activity", "created", "model", "messages", "tokens", "cost"] as const;
const KINDS = ["pinned", "archived", "imported"] as const;
const PAGE_SIZE = 100;

interface Props {
  titleOf: (session: Schemas["Session"]) => string;
  /** Shown under the sessions while something is searched for. */
  renderHits: (words: string) => ReactNode;
}

export function SessionBrowser({ titleOf, renderHits }: Props): ReactNode {
  const { t } = useTranslation();
  const scroller = useRef<HTMLDivElement>(null);

  const [filter, setFilter] = useState<{ q: string; sort?: (typeof SORTS)[number]; kind?: (typeof KINDS)[number] }>({
    q: "",
  });

  const query = useInfiniteQuery({
    queryKey: ["archive", filter],
    queryFn: ({ pageParam }) =>
      call(api.GET("/api/session-history", { params: { query: { ...filter, offset: pageParam, limit: PAGE_SIZE } } })),
    initialPageParam: 0,
    getNextPageParam: ({ total }, _, offset) => (offset + PAGE_SIZE < total ? offset + PAGE_SIZE : undefined),
    placeholderData: keepPreviousData,
    gcTime: 0,
    meta: refetchOn("session.", "run.requested", "run.completed"),
  });

  const cost = (usd: number | null, uncosted: number): string =>
    usd === null ? t("usage.unknown") : formatTotalCost(usd, uncosted);

  const row = (session: Schemas["Session"]): ReactNode => {
    const sorted = {
      model: session.latestModel,
      tokens: t("history.tokens", { tokens: formatCompact(session.totalTokens) }),
      cost: cost(session.costUsd, session.uncostedRuns),
    };

    const facts = [
      Object.entries(sorted).find(([name]) => name === filter.sort)?.[1],
      t("history.facts", { count: session.chatMessageCount, created: formatTimeOrDate(session.createdAt) }),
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
        trailing={<span className="shrink-0 self-start text-muted text-xs">{formatTimeOrDate(session.updatedAt)}</span>}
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
          {total > 0 ? totals : t(filter.q || filter.kind ? "history.none" : "sessions.empty")}
        </p>
        {[...new Map(pages.flatMap((page) => page.sessions).map((session) => [session.key, session])).values()].map(
          row,
        )}
        {query.hasNextPage && (
          <LoadMoreTrigger
            scroller={scroller}
            onNear={!query.isFetching && !query.isError && !filter.q && query.fetchNextPage}
          >
            <Button variant="quiet" onClick={() => query.fetchNextPage()}>
              {t("common.more")}
            </Button>
          </LoadMoreTrigger>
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
          value={filter.q}
          onChange={(q) => setFilter({ ...filter, q })}
        />
        <Select
          aria-label={t("history.kind")}
          onChange={({ target }) => setFilter({ ...filter, kind: KINDS[target.selectedIndex - 1] })}
        >
          <option>{t("history.kinds.all")}</option>
          {KINDS.map((kind) => (
            <option key={kind}>{t(`history.kinds.${kind}`)}</option>
          ))}
        </Select>
        <Select
          aria-label={t("history.sort")}
          onChange={({ target }) => setFilter({ ...filter, sort: SORTS[target.selectedIndex] })}
        >
          {SORTS.map((sort) => (
            <option key={sort}>{t(`history.sorts.${sort}`)}</option>
          ))}
        </Select>
      </div>
      <div ref={scroller} className="relative min-h-0 flex-1 overflow-y-auto px-2 pb-2">
        <QueryState query={query}>{list}</QueryState>
        {filter.q.trim() && (
          <>
            <h2 className="px-3 pt-4 font-medium text-muted text-xs">{t("search.messages")}</h2>
            {renderHits(filter.q)}
          </>
        )}
      </div>
    </>
  );
}
