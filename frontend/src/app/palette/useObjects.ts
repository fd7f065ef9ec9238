// The user's own things in the palette. Nothing is fetched until something is typed.

import {
  BookOpen01Icon,
  BubbleChatIcon,
  Calendar03Icon,
  File01Icon,
  FolderLibraryIcon,
  KanbanIcon,
  PuzzleIcon,
  Rocket01Icon,
  Search01Icon,
  UserGroupIcon,
  UserMultiple02Icon,
} from "@hugeicons/core-free-icons";
import { type UseInfiniteQueryResult, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { useMissingRequirements } from "~/app/requirements";
import { stepStatusLabel } from "~/components/domain/statusLabel";
import type { IconShape } from "~/components/ui/Icon";
import { agentsQuery } from "~/features/agents/queries";
import { crewsQuery } from "~/features/crews/queries";
import { missionsAndCrewRunsQuery } from "~/features/dispatches/queries";
import { findQuery } from "~/features/files/queries";
import { jobsQuery } from "~/features/jobs/queries";
import { describeSchedule } from "~/features/jobs/scheduleText";
import { pagesQuery } from "~/features/knowledge/queries";
import { searchQuery } from "~/features/search/queries";
import { sessionsQuery, sessionsToFindQuery, titleOf } from "~/features/sessions/queries";
import { skillsQuery } from "~/features/skills/queries";
import { boardQuery } from "~/features/tasks/queries";
import { translatedRole } from "~/lib/builtInTranslations";
import { formatTimeOrDate } from "~/lib/format";
import { usePerson } from "~/lib/people";
import { useProjects } from "~/lib/projects";
import { stepAnchorOfHit } from "~/lib/stepAnchor";
import type { Entry, Group } from "./ranking";

interface Described extends Pick<Entry, "id" | "label" | "detail" | "keywords"> {
  to: string;
  params?: Record<string, string>;
  search?: Record<string, string | number>;
  hash?: string;
}

interface Objects {
  chats: Group;
  others: Group[];
  isLoading: boolean;
  error: Error | undefined;
}

/** Fetches one page after another, so that the latest things are found at once and the oldest in the end. */
function useAllPages<Query extends UseInfiniteQueryResult>(query: Query): Query {
  const { hasNextPage, isFetching, isError, fetchNextPage } = query;
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  return query;
}

export function useObjects(search: string): Objects {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const enabled = !!search;
  const { isAdmin } = usePerson();
  const hasHome = !useMissingRequirements().home;
  const recent = useInfiniteQuery(sessionsQuery());
  const chats = useAllPages(useInfiniteQuery({ ...sessionsToFindQuery(false), enabled }));
  const archived = useAllPages(useInfiniteQuery({ ...sessionsToFindQuery(true), enabled }));
  const cards = useQuery({ ...boardQuery(), enabled });
  const projects = useProjects();
  const jobs = useQuery({ ...jobsQuery(), enabled });
  const agents = useQuery({ ...agentsQuery(), enabled });
  const crews = useQuery({ ...crewsQuery(), enabled });
  const runs = useAllPages(
    useInfiniteQuery({
      ...missionsAndCrewRunsQuery(),
      queryKey: ["dispatches to find", undefined],
      meta: undefined,
      gcTime: 0,
      enabled,
    }),
  );
  const pages = useQuery({ ...pagesQuery(), enabled: enabled && hasHome && isAdmin });
  const skills = useQuery({ ...skillsQuery({ tab: "installed", search }), gcTime: 0, enabled: enabled && hasHome });
  const files = useQuery({ ...findQuery("name", {}, search), enabled: enabled && hasHome });
  const hits = useInfiniteQuery({ ...searchQuery(search), enabled });
  const queries = [chats, archived, cards, jobs, agents, crews, runs, pages, skills, files, hits];

  const group = <T>(
    name: string,
    icon: IconShape,
    items: T[] | undefined,
    describe: (item: T) => Described,
  ): Group => ({
    name,
    entries: (items ?? []).map(describe).map(({ id, to, params, search, hash, ...text }) => ({
      ...text,
      id: `${name} ${id}`,
      icon,
      // These are things of the present, so opening one leaves time travel.
      run: () => navigate({ to, params, hash, search: { ...search, at: undefined } }),
    })),
  });

  const fromServer = [
    group(t("screens.skills"), PuzzleIcon, skills.data?.skills, ({ id, name, category }) => ({
      id,
      label: name,
      detail: category,
      to: "/skills",
      search: { skill: id },
    })),
    group(t("screens.files"), File01Icon, files.data?.results, ({ path }) => ({
      id: path,
      label: path,
      to: "/files",
      search: { path },
    })),
    group(t("search.messages"), Search01Icon, hits.isPlaceholderData ? [] : hits.data, (hit) => ({
      id: String(hit.position),
      label: hit.snippet,
      detail: `${hit.sessionTitle} · ${formatTimeOrDate(hit.createdAt)}`,
      to: "/chat/$sessionKey",
      params: { sessionKey: hit.sessionKey },
      search: { turn: hit.turnPosition },
      hash: stepAnchorOfHit(hit),
    })),
  ];

  return {
    chats: group(
      t("places.chats"),
      BubbleChatIcon,
      (enabled && chats.data?.concat(archived.data ?? [])) || recent.data,
      (session) => ({
        id: session.key,
        label: titleOf(session),
        detail: formatTimeOrDate(session.updatedAt),
        to: "/chat/$sessionKey",
        params: { sessionKey: session.key },
      }),
    ),
    others: [
      group(t("screens.projects"), FolderLibraryIcon, projects, ({ id, name, path, archived }) => ({
        id,
        label: name,
        detail: archived ? t("projects.archived") : path,
        to: "/projects/$id",
        params: { id },
      })),
      group(t("palette.groups.cards"), KanbanIcon, cards.data, ({ id, title, column, assignee, tags }) => ({
        id,
        label: title,
        detail: t(`tasks.columns.${column}`),
        keywords: [assignee, ...tags.map((tag) => `#${tag}`)].join(" "),
        to: "/tasks/$id",
        params: { id },
      })),
      group(t("screens.jobs"), Calendar03Icon, jobs.data, ({ id, name, schedule, timezone }) => ({
        id,
        label: name,
        detail: describeSchedule(schedule, timezone),
        to: "/jobs",
        search: { open: id },
      })),
      group(t("screens.agents"), UserMultiple02Icon, agents.data, (agent) => ({
        id: agent.id,
        label: agent.name,
        detail: translatedRole(agent),
        keywords: translatedRole(agent),
        to: "/agents",
        search: { find: agent.name },
      })),
      group(t("screens.crews"), UserGroupIcon, crews.data, ({ id, name }) => ({
        id,
        label: name,
        to: "/crews/$crewId",
        params: { crewId: id },
      })),
      group(t("screens.conductor"), Rocket01Icon, runs.data, (run) => ({
        id: run.id,
        label: run.goal.slice(0, 200).split("\n")[0] ?? "",
        detail: `${stepStatusLabel(run).text} · ${formatTimeOrDate(run.startedAt)}`,
        to: "/dispatches/$id",
        params: { id: run.id },
      })),
      group(t("screens.knowledge"), BookOpen01Icon, pages.data?.pages, ({ path, title }) => ({
        id: path,
        label: title,
        keywords: path,
        to: "/knowledge",
        search: { path },
      })),
      ...fromServer.map((found) => ({ ...found, isFromServer: true })),
    ],
    isLoading: enabled && queries.some(({ isFetching }) => isFetching),
    error: (enabled && queries.find(({ error }) => error)?.error) || undefined,
  };
}
