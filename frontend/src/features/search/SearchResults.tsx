import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import type { Schemas } from "~/lib/api/client";
import { formatTimeOrDate } from "~/lib/format";
import { searchQuery } from "./queries";

type Hit = Schemas["SearchResult"];

function Highlighted({ text, words }: { text: string; words: string }): ReactNode {
  const found = new RegExp(words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "iu").exec(text);
  if (!found) return text;
  return (
    <>
      {text.slice(0, found.index)}
      <mark className="rounded-sm bg-warning/25 text-text">{found[0]}</mark>
      {text.slice(found.index + found[0].length)}
    </>
  );
}

/** The messages that have these words in them. */
export function SearchResults({
  words,
  session,
  onOpen,
}: {
  words: string;
  session?: string;
  onOpen: (hit: Hit) => void;
}): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(searchQuery(words, session));

  const line = (hit: Hit): ReactNode => (
    <li key={hit.position}>
      <button
        type="button"
        onClick={() => onOpen(hit)}
        className="grid w-full grid-cols-1 rounded-lg px-3 py-2 text-left -outline-offset-2 hover:bg-hover"
      >
        <span className="flex justify-between gap-2 text-muted text-xs">
          <span className="truncate">{`${hit.role === "user" ? t("chat.user") : (hit.tool ?? "Hermes")} · ${hit.sessionTitle}`}</span>
          <span className="shrink-0">{formatTimeOrDate(hit.createdAt)}</span>
        </span>
        <span className="wrap-anywhere line-clamp-3">
          <Highlighted text={hit.snippet} words={words} />
        </span>
      </button>
    </li>
  );

  return (
    <QueryState query={query}>
      {(hits) => (
        <div className="grid grid-cols-1">
          <p role="status" className={hits.length > 0 ? "sr-only" : "px-3 py-2 text-muted"}>
            {hits.length > 0 ? t("search.found") : t("search.none")}
          </p>
          <ul aria-label={t("search.messages")}>{hits.map(line)}</ul>
          {query.hasNextPage && (
            <Button variant="quiet" disabled={query.isFetching} onClick={() => query.fetchNextPage()}>
              {t("common.more")}
            </Button>
          )}
        </div>
      )}
    </QueryState>
  );
}
