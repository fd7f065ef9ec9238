// Every URL of the app, with its search parameters and its page.

import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  redirect,
  retainSearchParams,
} from "@tanstack/react-router";
import { Root } from "~/app/shell/Root";
import type { AnalyticsSearch } from "~/features/analytics/range";
import { LATEST_SESSION, NEW_SESSION } from "~/features/chat/queries";
import { LAST_SESSION, SESSION_KINDS, type SessionKind } from "~/features/sessions/queries";
import { boardQuery, progressQuery } from "~/features/tasks/queries";
import { queryClient } from "~/lib/api/queries";
import { asPosition } from "~/lib/asOf";
import { loadLocal } from "~/lib/storage";
import { CrashPage, NotFoundPage } from "./ErrorPages";

const root = createRootRoute({
  component: Root,
  notFoundComponent: NotFoundPage,
  validateSearch: (search): { at?: number } => ({ at: asPosition(search.at) }),
  // Keep `at` when navigating, so that time travel continues on the next screen.
  search: { middlewares: [retainSearchParams(["at"])] },
});
const asText = (value: unknown): string | undefined => (value == null ? undefined : String(value));
const asDate = (value: unknown): string | undefined =>
  /^\d{4}-\d\d-\d\d$/.test(String(value)) && Date.parse(String(value)) ? String(value) : undefined;
const asTime = (value: unknown): number | undefined => (Number(value) < 1e14 ? asPosition(value) : undefined);

type FileSearch = { profile?: string; path?: string; line?: number };
const profileSearch = (search: Record<string, unknown>): { profile?: string } => ({ profile: asText(search.profile) });
const fileSearch = (search: Record<string, unknown>): FileSearch => ({
  ...profileSearch(search),
  path: asText(search.path),
  line: asPosition(search.line),
});
const tabbedFileSearch = (search: Record<string, unknown>): FileSearch & { tab?: string } => ({
  ...fileSearch(search),
  tab: asText(search.tab),
});
const getParentRoute = (): typeof root => root;
const inbox = lazyRouteComponent(() => import("~/pages/inbox/InboxPage"), "InboxPage");
const docs = lazyRouteComponent(() => import("~/pages/docs/DocsPage"), "DocsPage");

function reopenChat({ search }: { search: { at?: number } }): never {
  const remembered = loadLocal(LAST_SESSION) ?? NEW_SESSION;
  // Opening a new chat would leave time travel, so the past opens its latest session.
  const sessionKey = remembered === NEW_SESSION && search.at !== undefined ? LATEST_SESSION : remembered;
  throw redirect({ to: "/chat/$sessionKey", params: { sessionKey }, search, replace: true });
}

const board = createRoute({
  getParentRoute,
  path: "/tasks",
  validateSearch: (search): { view?: "board" | "list"; project?: string } => ({
    project: asText(search.project),
    view: (["board", "list"] as const).find((view) => view === search.view),
  }),
  // Fetch the board, which can be large, in parallel with the page's code.
  beforeLoad: ({ search }) => {
    void queryClient.prefetchQuery(boardQuery(search.at));
    void queryClient.prefetchQuery(progressQuery(search.at));
  },
  component: lazyRouteComponent(() => import("~/pages/teams/TasksPage"), "TasksPage"),
});

export const router = createRouter({
  basepath: new URL(document.baseURI).pathname,
  defaultErrorComponent: CrashPage,
  routeTree: root.addChildren([
    createRoute({
      getParentRoute,
      path: "/",
      // The inbox has no past, so a link to a moment opens the chats at that moment.
      beforeLoad: ({ search }) => {
        if (search.at !== undefined) reopenChat({ search });
      },
      component: inbox,
    }),
    createRoute({
      getParentRoute,
      path: "/inbox",
      validateSearch: (search): { item?: string } => ({ item: asText(search.item) }),
      beforeLoad: ({ search }) => {
        if (search.at !== undefined) throw redirect({ to: "/inbox", search: { at: undefined }, replace: true });
      },
      component: inbox,
    }),
    createRoute({ getParentRoute, path: "/chat", beforeLoad: reopenChat }),
    createRoute({
      getParentRoute,
      path: "/chat/$sessionKey",
      validateSearch: (
        search,
      ): { turn?: number; agent?: string; backend?: string; project?: string; worktree?: true } => ({
        turn: asPosition(search.turn),
        agent: asText(search.agent),
        backend: asText(search.backend),
        project: asText(search.project),
        worktree: search.worktree === true || undefined,
      }),
      // A new chat has no history, so leave time travel.
      beforeLoad: ({ params, search }) => {
        if (params.sessionKey === NEW_SESSION && search.at !== undefined) {
          throw redirect({ to: "/chat/$sessionKey", params, search: { ...search, at: undefined }, replace: true });
        }
      },
      component: lazyRouteComponent(() => import("~/pages/chat/ChatPage"), "ChatPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/approvals",
      component: lazyRouteComponent(() => import("~/pages/inbox/ApprovalsPage"), "ApprovalsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/help",
      component: lazyRouteComponent(() => import("~/pages/docs/HelpPage"), "HelpPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/session-history",
      validateSearch: (
        search,
      ): { session?: string; turn?: number; kind?: SessionKind; tag?: string; project?: string } => ({
        project: asText(search.project),
        kind: SESSION_KINDS.find((kind) => kind === search.kind),
        tag: asText(search.tag),
        session: asText(search.session),
        turn: asPosition(search.turn),
      }),
      component: lazyRouteComponent(() => import("~/pages/chat/SessionBrowserPage"), "SessionBrowserPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/session-history/deleted",
      component: lazyRouteComponent(() => import("~/pages/chat/DeletedSessionsPage"), "DeletedSessionsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/chat/$sessionKey/debug",
      validateSearch: (search): { event?: number; view?: "calls" | "files"; run?: string; call?: number } => ({
        run: asText(search.run),
        call: asPosition(search.call),
        event: asPosition(search.event),
        view: search.view === "calls" || search.view === "files" ? search.view : undefined,
      }),
      component: lazyRouteComponent(() => import("~/pages/history/DebuggerPage"), "DebuggerPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/compare/$left/$right",
      component: lazyRouteComponent(() => import("~/pages/chat/ComparePage"), "ComparePage"),
    }),
    createRoute({
      getParentRoute,
      path: "/replays/$runId",
      component: lazyRouteComponent(() => import("~/pages/replays/ReplayPage"), "ReplayPage"),
    }),
    // The board stays mounted while a card opens over it.
    board.addChildren([createRoute({ getParentRoute: () => board, path: "$id" })]),
    createRoute({
      getParentRoute,
      path: "/agents",
      validateSearch: (search): { find?: string } => ({ find: asText(search.find) }),
      component: lazyRouteComponent(() => import("~/pages/teams/AgentsPage"), "AgentsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/crews",
      component: lazyRouteComponent(() => import("~/pages/teams/CrewsPage"), "CrewsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/crews/$crewId",
      validateSearch: (search): { tab?: string; dispatch?: string } => ({
        tab: asText(search.tab),
        dispatch: asText(search.dispatch),
      }),
      component: lazyRouteComponent(() => import("~/pages/teams/CrewPage"), "CrewPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/dispatches/$id",
      component: lazyRouteComponent(() => import("~/pages/teams/DispatchPage"), "DispatchPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/conductor",
      validateSearch: (search): { mission?: string; template?: string; like?: string } => ({
        mission: asText(search.mission),
        template: asText(search.template),
        like: asText(search.like),
      }),
      component: lazyRouteComponent(() => import("~/pages/teams/MissionsPage"), "MissionsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/jobs",
      validateSearch: (search): { open?: string; from?: string; turn?: string } => ({
        open: asText(search.open),
        from: asText(search.from),
        turn: asText(search.turn),
      }),
      beforeLoad: ({ search }) => {
        if (search.open !== "channels") return;
        throw redirect({ to: "/settings/$section", params: { section: "channels" }, replace: true });
      },
      component: lazyRouteComponent(() => import("~/pages/jobs/JobsPage"), "JobsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/triggers",
      validateSearch: (search): { open?: string } => ({ open: asText(search.open) }),
      component: lazyRouteComponent(() => import("~/pages/triggers/TriggersPage"), "TriggersPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/webhooks",
      validateSearch: (search): { open?: string } => ({ open: asText(search.open) }),
      component: lazyRouteComponent(() => import("~/pages/triggers/WebhooksPage"), "WebhooksPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/hermes-boards",
      validateSearch: (search): { board?: string; card?: string } => ({
        board: asText(search.board),
        card: asText(search.card),
      }),
      component: lazyRouteComponent(() => import("~/pages/teams/HermesBoardsPage"), "HermesBoardsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/operations",
      component: lazyRouteComponent(() => import("~/pages/teams/ActiveAgentsPage"), "ActiveAgentsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/budgets",
      component: lazyRouteComponent(() => import("~/pages/spending/BudgetsPage"), "BudgetsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/audit",
      validateSearch: (search): { types?: string; session?: string; since?: number; until?: number } => ({
        types: asText(search.types),
        session: asText(search.session),
        since: asPosition(search.since),
        until: asPosition(search.until),
      }),
      component: lazyRouteComponent(() => import("~/pages/history/AuditPage"), "AuditPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/dashboard",
      beforeLoad: () => {
        throw redirect({ to: "/analytics", search: { days: 1 }, replace: true });
      },
    }),
    createRoute({
      getParentRoute,
      path: "/analytics",
      validateSearch: (search): AnalyticsSearch => ({
        days: asPosition(search.days),
        from: asDate(search.from),
        to: asDate(search.to),
        day: asDate(search.day),
        hour: asTime(search.hour),
        work: asText(search.work),
        user: asText(search.user),
        turn: asText(search.turn),
      }),
      component: lazyRouteComponent(() => import("~/pages/spending/AnalyticsPage"), "AnalyticsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/private-chats",
      validateSearch: (search): { user?: string } => ({ user: asText(search.user) }),
      component: lazyRouteComponent(() => import("~/pages/history/PrivateChatsPage"), "PrivateChatsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/shared",
      component: lazyRouteComponent(() => import("~/pages/chat/SharedChatPage"), "SharedChatPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/sql",
      component: lazyRouteComponent(() => import("~/pages/history/SqlPage"), "SqlPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/settings",
      component: lazyRouteComponent(() => import("~/pages/settings/SettingsPage"), "SettingsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/settings/account",
      component: lazyRouteComponent(() => import("~/pages/settings/AccountPage"), "AccountPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/settings/phone",
      component: lazyRouteComponent(() => import("~/pages/settings/PhonePage"), "PhonePage"),
    }),
    createRoute({
      getParentRoute,
      path: "/settings/people",
      component: lazyRouteComponent(() => import("~/pages/settings/PeoplePage"), "PeoplePage"),
    }),
    createRoute({
      getParentRoute,
      path: "/invitation",
      component: lazyRouteComponent(() => import("~/pages/access/InvitationPage"), "InvitationPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/sign-in",
      component: lazyRouteComponent(() => import("~/pages/access/PhoneSignInPage"), "PhoneSignInPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/sign-in/callback",
      component: lazyRouteComponent(() => import("~/pages/access/SingleSignOnPage"), "SingleSignOnPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/settings/$section",
      validateSearch: profileSearch,
      component: lazyRouteComponent(() => import("~/pages/settings/SettingsSectionPage"), "SettingsSectionPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/memory",
      validateSearch: tabbedFileSearch,
      beforeLoad: ({ search }) => {
        if (search.tab !== "knowledge" && search.tab !== "graph") return;
        const tab = search.tab === "graph" ? "graph" : undefined;
        throw redirect({ to: "/knowledge", search: { ...search, tab }, replace: true });
      },
      component: lazyRouteComponent(() => import("~/pages/hermes/MemoryPage"), "MemoryPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/knowledge",
      validateSearch: tabbedFileSearch,
      component: lazyRouteComponent(() => import("~/pages/workspace/KnowledgePage"), "KnowledgePage"),
    }),
    createRoute({
      getParentRoute,
      path: "/patterns",
      validateSearch: profileSearch,
      component: lazyRouteComponent(() => import("~/pages/hermes/PatternsPage"), "PatternsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/learning",
      validateSearch: profileSearch,
      component: lazyRouteComponent(() => import("~/pages/hermes/LearningPage"), "LearningPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/suites",
      component: lazyRouteComponent(() => import("~/pages/tests/SuitesPage"), "SuitesPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/suites/$id",
      component: lazyRouteComponent(() => import("~/pages/tests/SuitePage"), "SuitePage"),
    }),
    createRoute({
      getParentRoute,
      path: "/suite-runs/$id",
      component: lazyRouteComponent(() => import("~/pages/tests/SuiteRunPage"), "SuiteRunPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/skills",
      validateSearch: (search): { profile?: string; skill?: string } => ({
        ...profileSearch(search),
        skill: asText(search.skill),
      }),
      component: lazyRouteComponent(() => import("~/pages/hermes/SkillsPage"), "SkillsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/projects",
      component: lazyRouteComponent(() => import("~/pages/projects/ProjectsPage"), "ProjectsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/projects/$id",
      validateSearch: (search): { tab?: string } => ({ tab: asText(search.tab) }),
      component: lazyRouteComponent(() => import("~/pages/projects/ProjectPage"), "ProjectPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/files",
      validateSearch: (search): FileSearch & { trash?: true; project?: string; worktree?: string } => ({
        ...fileSearch(search),
        project: asText(search.project),
        worktree: asText(search.worktree),
        trash: search.trash === true || undefined,
      }),
      component: lazyRouteComponent(() => import("~/pages/workspace/FilesPage"), "FilesPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/terminal",
      validateSearch: (search): { project?: string } => ({ project: asText(search.project) }),
      component: lazyRouteComponent(() => import("~/pages/workspace/TerminalPage"), "TerminalPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/logs",
      validateSearch: profileSearch,
      component: lazyRouteComponent(() => import("~/pages/hermes/LogsPage"), "LogsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/profiles",
      component: lazyRouteComponent(() => import("~/pages/hermes/ProfilesPage"), "ProfilesPage"),
    }),
    createRoute({ getParentRoute, path: "/docs", component: docs }),
    createRoute({ getParentRoute, path: "/docs/$page", component: docs }),
  ]),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
