// The sidebar's chats.

import {
  Alert02Icon,
  BubbleChatIcon,
  Cancel01Icon,
  FilterIcon,
  Mail01Icon,
  Tag01Icon,
} from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { MenuButton } from "~/components/ui/Menu";
import { QueryState } from "~/components/ui/QueryState";
import type { AsOf } from "~/lib/asOf";
import { usePerson } from "~/lib/people";
import { useProjects } from "~/lib/projects";
import type { Arrangement } from "./listRows";
import { historyQuery, sessionsQuery, tagsQuery } from "./queries";
import { SessionRows } from "./SessionRows";
import { useWithUrgent } from "./useWithUrgent";

type Filter = { kind?: "unread" | "failed"; tag?: string };

const NESTED: Arrangement = { date: "updatedAt", first: ["needsYou", "pinned"], nests: true };
const FILTERED: Arrangement = { ...NESTED, nests: false };
const MAX_TAGS_IN_MENU = 12;

function Chats({ at, filter }: { at: AsOf; filter: Filter | undefined }): ReactNode {
  const { t } = useTranslation();
  const { canAct } = usePerson();
  const { sessionKey } = useParams({ strict: false });
  const recent = useInfiniteQuery(sessionsQuery(at));
  const filtered = useInfiniteQuery({
    ...historyQuery(filter ?? {}),
    select: ({ pages }) => pages.flatMap((page) => page.sessions),
    enabled: !!filter,
  });
  const query = filter ? filtered : recent;
  const sessions = useWithUrgent(query.data, !filter, at);
  const all = useProjects();
  const projects = useMemo(() => all.filter(({ archived }) => !archived), [all]);

  const empty = filter ? (
    <p className="px-3 py-2 text-muted">{t("history.none")}</p>
  ) : (
    <EmptyState
      icon={BubbleChatIcon}
      title={t("sessions.empty")}
      description={t(canAct ? "sessions.emptyDetail" : "sharing.noneShared")}
    />
  );

  return (
    <QueryState query={query}>
      {() => (
        <SessionRows
          sessions={sessions}
          arrangement={filter ? FILTERED : NESTED}
          projects={filter ? undefined : projects}
          openKey={sessionKey === "new" ? undefined : sessionKey}
          at={at}
          addressOf={({ key }) => ({ to: "/chat/$sessionKey", params: { sessionKey: key }, search: { at } })}
          pages={query}
          empty={empty}
        />
      )}
    </QueryState>
  );
}

export function SessionList({ at }: { at: AsOf }): ReactNode {
  const { t } = useTranslation();
  const [chosen, setFilter] = useState<Filter>();
  const tags = useQuery(tagsQuery).data ?? [];
  // The filters search the present.
  const filter = at === undefined ? chosen : undefined;
  const name = filter?.kind ? t(`history.kinds.${filter.kind}`) : filter && `#${filter.tag}`;

  const filters = [
    { label: t("history.kinds.unread"), icon: Mail01Icon, run: () => setFilter({ kind: "unread" }) },
    { label: t("history.kinds.failed"), icon: Alert02Icon, run: () => setFilter({ kind: "failed" }) },
    ...tags
      .toSorted((a, b) => b.sessions - a.sessions)
      .slice(0, MAX_TAGS_IN_MENU)
      .map(({ name }) => ({ label: `#${name}`, icon: Tag01Icon, run: () => setFilter({ tag: name }) })),
  ];

  return (
    <>
      <div className="flex min-h-9 shrink-0 items-center border-line-subtle border-t pt-1 pr-2 pl-5 text-muted text-xs">
        <p className="min-w-0 flex-1 truncate font-medium">{name ?? t("sessions.recent")}</p>
        {filter && (
          <IconButton icon={Cancel01Icon} label={t("sessions.unfilter")} onClick={() => setFilter(undefined)} />
        )}
        {at === undefined && <MenuButton icon={FilterIcon} label={t("sessions.filter")} actions={filters} />}
        <Link to="/session-history" search={filter} className="flex min-h-6 items-center rounded px-2 hover:text-text">
          {t("sessions.seeAll")}
        </Link>
      </div>
      <nav aria-label={t("sessions.recent")} className="flex min-h-32 flex-1 basis-0 flex-col has-[fieldset]:min-h-64">
        <Chats key={name} at={at} filter={filter} />
      </nav>
    </>
  );
}
