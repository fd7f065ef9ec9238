import { Search01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { memo, type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Disclosure } from "~/components/Disclosure";
import { EmptyState } from "~/components/EmptyState";
import { Loaded, Skeleton } from "~/components/Loaded";
import { StatusDot } from "~/components/StatusBadge";
import { exact } from "~/lib/exact";
import { formatMoment } from "~/lib/format";
import { EventDetails } from "./EventDetails";
import { type Entry, entriesQuery, type Filter, kindOf } from "./queries";

const ENOUGH = 20;

const Row = memo(function Row({ entry }: { entry: Entry }): ReactNode {
  const { t } = useTranslation();
  const { position, sessionKey } = entry;
  const summary = (
    <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 py-1">
      <time dateTime={entry.at} className="shrink-0 font-mono text-xs">
        {formatMoment(entry.at)}
      </time>
      {kindOf(entry) === "error" && <StatusDot tone="error" />}
      <span className="wrap-anywhere min-w-48 flex-1 text-text">{exact(entry.sentence)}</span>
      {entry.sessionTitle && <span className="max-w-48 truncate text-xs">{entry.sessionTitle}</span>}
    </span>
  );
  return (
    <li>
      <Disclosure summary={summary}>
        <EventDetails position={position} />
        <p className="flex gap-4 text-link text-xs underline">
          {sessionKey && (
            <Link to="/chat/$sessionKey/debug" params={{ sessionKey }} search={{ event: position }}>
              {t("debugger.open")}
            </Link>
          )}
          {entry.type.startsWith("task.") && (
            <Link to="/tasks" search={{ at: position }}>
              {t("audit.boardThen")}
            </Link>
          )}
        </p>
      </Disclosure>
    </li>
  );
});

interface Props {
  filter: Filter;
  /** The reader has set the filter, and so can widen it. */
  isNarrowed?: boolean;
}

export function Trail({ filter, isNarrowed }: Props): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(entriesQuery(filter));
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  // A search of a long log comes in stretches, of which many may have nothing.
  const isSearching = !!filter.q && hasNextPage && !isError && (data?.length ?? 0) < ENOUGH;
  useEffect(() => {
    if (isSearching && !isFetching) void fetchNextPage();
  }, [isSearching, isFetching, fetchNextPage]);
  return (
    <Loaded query={query}>
      {(entries) =>
        entries.length === 0 && isSearching ? (
          <Skeleton />
        ) : entries.length === 0 ? (
          <EmptyState
            icon={Search01Icon}
            title={t("audit.empty")}
            description={t(isNarrowed ? "audit.noMatch" : "audit.emptyDetail")}
          />
        ) : (
          <div className="grid grid-cols-1 gap-2">
            <ol aria-label={t("screens.audit")} className="divide-y divide-line-subtle">
              {entries.map((entry) => (
                <Row key={entry.position} entry={entry} />
              ))}
            </ol>
            {query.hasNextPage && !filter.limit && (
              <Button
                className="justify-self-center"
                disabled={query.isFetchingNextPage}
                onClick={() => query.fetchNextPage()}
              >
                {t("audit.older")}
              </Button>
            )}
          </div>
        )
      }
    </Loaded>
  );
}
