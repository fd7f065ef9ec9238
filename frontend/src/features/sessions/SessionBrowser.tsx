// A searchable, sortable list of all chats.

import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { ProjectSelect } from "~/components/domain/ProjectSelect";
import { Select } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { formatCompact, formatTimeOrDate, formatTotalCost } from "~/lib/format";
import { useProjects } from "~/lib/projects";
import type { Arrangement } from "./listRows";
import { historyQuery, SESSION_KINDS, type Session, tagsQuery } from "./queries";
import { SessionRows } from "./SessionRows";
import { useWithUrgent } from "./useWithUrgent";

const SORTS = ["activity", "created", "model", "messages", "tokens", "cost"] as const;
type Sort = (typeof SORTS)[number];

const DATES: Partial<Record<Sort, Arrangement["date"]>> = { activity: "updatedAt", created: "createdAt" };

/** `renderHits` is shown under the chats while something is searched for. */
export function SessionBrowser({ renderHits }: { renderHits: (words: string) => ReactNode }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const search = useSearch({ from: "/session-history" });
  const { session: openKey, kind, tag, project } = search;
  const [q, setSearch] = useState("");
  const [sort, setSort] = useState<Sort>("activity");
  const projects = useProjects();
  const tags = useQuery(tagsQuery).data?.map(({ name }) => name) ?? [];
  const query = useInfiniteQuery({
    ...historyQuery({ q, sort, kind, tag, projectId: project }),
    placeholderData: keepPreviousData,
  });

  const isFiltered = !!(q || kind || tag || project);
  const loaded = useMemo(() => query.data?.pages.flatMap((page) => page.sessions), [query.data]);
  const sessions = useWithUrgent(loaded, !isFiltered && sort === "activity");
  const arrangement = useMemo(
    (): Arrangement => ({ date: DATES[sort], first: sort === "activity" ? ["needsYou"] : [], nests: !isFiltered }),
    [sort, isFiltered],
  );

  const cost = (usd: number | null, uncosted: number): string =>
    usd === null ? t("usage.unknown") : formatTotalCost(usd, uncosted);

  const describe = (session: Session): ReactNode => {
    const sorted: Partial<Record<Sort, string | null>> = {
      model: session.latestModel,
      tokens: t("history.tokens", { tokens: formatCompact(session.totalTokens) }),
      cost: cost(session.costUsd, session.uncostedRuns),
    };
    const facts = [
      sorted[sort],
      projects.find(({ id }) => id === session.projectId)?.name,
      session.tags.map((name) => `#${name}`).join(" "),
      session.pinned && t("sessions.pinned"),
      session.archived && t("history.kinds.archived"),
      t("history.facts", { count: session.chatMessageCount, created: formatTimeOrDate(session.createdAt) }),
      session.importedFrom,
    ];
    return <span className="truncate font-normal">{facts.filter(Boolean).join(" · ")}</span>;
  };

  const { total = 0, messages = 0, tokens = 0, costUsd = null, uncostedRuns = 0 } = query.data?.pages[0] ?? {};
  const totals = t("history.totals", {
    count: total,
    messages: formatCompact(messages),
    tokens: formatCompact(tokens),
    cost: cost(costUsd, uncostedRuns),
  });

  const hits = q.trim() && (
    <>
      <h2 className="px-3 pt-4 font-medium text-muted text-xs">{t("search.messages")}</h2>
      {renderHits(q)}
    </>
  );

  return (
    <>
      <div className="flex flex-wrap gap-2 p-3">
        <SearchField label={t("history.search")} maxLength={1000} className="w-full" value={q} onChange={setSearch} />
        <Select
          aria-label={t("history.kind")}
          className="flex-1"
          value={kind ?? ""}
          onChange={({ target }) => {
            const kind = SESSION_KINDS[target.selectedIndex - 1];
            void navigate({ to: "/session-history", search: { ...search, kind }, replace: true });
          }}
        >
          <option value="">{t("history.kinds.all")}</option>
          {SESSION_KINDS.map((kind) => (
            <option key={kind} value={kind}>
              {t(`history.kinds.${kind}`)}
            </option>
          ))}
        </Select>
        {(tags.length > 0 || tag) && (
          <Select
            aria-label={t("tags.one")}
            className="flex-1"
            value={tag ?? ""}
            onChange={({ target }) => {
              const tag = target.value || undefined;
              void navigate({ to: "/session-history", search: { ...search, tag }, replace: true });
            }}
          >
            <option value="">{t("tags.any")}</option>
            {[...new Set([...tags, tag ?? []].flat())].map((name) => (
              <option key={name} value={name}>
                #{name}
              </option>
            ))}
          </Select>
        )}
        <ProjectSelect
          className="order-last w-full"
          noneLabel={t("projects.any")}
          value={project}
          onChange={(id) =>
            navigate({ to: "/session-history", search: { ...search, project: id || undefined }, replace: true })
          }
        />
        <Select
          aria-label={t("history.sort")}
          className="flex-[1.3]"
          onChange={({ target }) => setSort(SORTS[target.selectedIndex] ?? "activity")}
        >
          {SORTS.map((sort) => (
            <option key={sort}>{t(`history.sorts.${sort}`)}</option>
          ))}
        </Select>
      </div>
      {total > 0 && <p className="px-5 pb-1 text-muted text-xs">{totals}</p>}
      <QueryState query={query}>
        {() => (
          <SessionRows
            sessions={sessions}
            arrangement={arrangement}
            openKey={openKey}
            addressOf={({ key }) => ({ to: "/session-history", search: { session: key, kind, tag, project } })}
            describe={describe}
            pages={query}
            footer={hits}
            empty={<p className="px-3 py-2 text-muted text-xs">{t(isFiltered ? "history.none" : "sessions.empty")}</p>}
          />
        )}
      </QueryState>
    </>
  );
}
