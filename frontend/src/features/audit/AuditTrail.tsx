import { Search01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ComponentType, memo, type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState, Skeleton } from "~/components/ui/QueryState";
import { StatusDot } from "~/components/ui/StatusBadge";
import { formatDateTime } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { ActorName } from "./ActorName";
import { EventDetails } from "./EventDetails";
import { type AuditEntry, type AuditFilter, entriesQuery, markKindOf } from "./queries";

const MIN_SEARCH_RESULTS = 20;

const Row = memo(function Row({ entry, Below }: { entry: AuditEntry; Below: Props["Below"] }): ReactNode {
  const { t } = useTranslation();
  const { position, sessionKey } = entry;

  const summary = (
    <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 py-1">
      <time dateTime={entry.at} className="shrink-0 font-mono text-xs">
        {formatDateTime(entry.at)}
      </time>
      {markKindOf(entry) === "error" && <StatusDot tone="error" />}
      <span className="wrap-anywhere min-w-48 flex-1 text-text">{revealHiddenChars(entry.sentence)}</span>
      <ActorName entry={entry} />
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
      {Below && <Below entry={entry} />}
    </li>
  );
});

interface Props {
  filter: AuditFilter;
  /** The user set the filter, so the empty state suggests widening it. */
  isFiltered?: boolean;
  /** Shown under each entry's sentence. */
  Below?: ComponentType<{ entry: AuditEntry }>;
}

export function AuditTrail({ filter, isFiltered, Below }: Props): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(entriesQuery(filter));
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  // The server searches a long log one range at a time, and a range may have no matches. Keep fetching until there are
  // enough.
  const isSearching = !!filter.q && hasNextPage && !isError && (data?.length ?? 0) < MIN_SEARCH_RESULTS;

  useEffect(() => {
    if (isSearching && !isFetching) void fetchNextPage();
  }, [isSearching, isFetching, fetchNextPage]);

  return (
    <QueryState query={query}>
      {(entries) => {
        if (entries.length === 0 && isSearching) return <Skeleton />;
        if (entries.length === 0) {
          return (
            <EmptyState
              icon={Search01Icon}
              title={t("audit.empty")}
              description={t(isFiltered ? "audit.noMatch" : "audit.emptyDetail")}
            />
          );
        }

        return (
          <div className="grid grid-cols-1 gap-2">
            <ol aria-label={t("screens.audit")} className="divide-y divide-line-subtle">
              {entries.map((entry) => (
                <Row key={entry.position} entry={entry} Below={Below} />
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
        );
      }}
    </QueryState>
  );
}
