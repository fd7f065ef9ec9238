import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  redirect,
  retainSearchParams,
} from "@tanstack/react-router";
import { NEW } from "~/features/chat/queries";
import { LAST_SESSION } from "~/features/sessions/queries";
import { boardQuery } from "~/features/tasks/queries";
import { asPosition } from "~/lib/moment";
import { queryClient } from "~/lib/queries";
import { recall } from "~/lib/remembered";
import { ChatPage } from "./ChatPage";
import { CrashPage, NotFoundPage } from "./ProblemPages";
import { Root } from "./Root";

const root = createRootRoute({
  component: Root,
  notFoundComponent: NotFoundPage,
  validateSearch: (search): { at?: number } => ({ at: asPosition(search.at) }),
  // The past stays the past from screen to screen.
  search: { middlewares: [retainSearchParams(["at"])] },
});
const asText = (value: unknown): string | undefined => (value == null ? undefined : String(value));
type Place = { profile?: string; path?: string; line?: number };
const inProfile = (search: Record<string, unknown>): { profile?: string } => ({ profile: asText(search.profile) });
const inFile = (search: Record<string, unknown>): Place => ({
  ...inProfile(search),
  path: asText(search.path),
  line: asPosition(search.line),
});
const getParentRoute = (): typeof root => root;
const docs = lazyRouteComponent(() => import("./DocsPage"), "DocsPage");

function reopenChat({ search }: { search: { at?: number } }): never {
  throw redirect({
    to: "/chat/$sessionKey",
    params: { sessionKey: recall(LAST_SESSION) ?? NEW },
    search,
    replace: true,
  });
}

export const router = createRouter({
  basepath: new URL(document.baseURI).pathname,
  defaultErrorComponent: CrashPage,
  routeTree: root.addChildren([
    createRoute({ getParentRoute, path: "/", beforeLoad: reopenChat }),
    createRoute({ getParentRoute, path: "/chat", beforeLoad: reopenChat }),
    createRoute({
      getParentRoute,
      path: "/chat/$sessionKey",
      validateSearch: (search): { turn?: number; agent?: string; backend?: string } => ({
        turn: asPosition(search.turn),
        agent: asText(search.agent),
        backend: asText(search.backend),
      }),
      // A chat that has not begun has no past.
      beforeLoad: ({ params, search }) => {
        if (params.sessionKey === NEW && search.at !== undefined)
          throw redirect({ to: "/chat/$sessionKey", params, search: { ...search, at: undefined }, replace: true });
      },
      component: ChatPage,
    }),
    createRoute({
      getParentRoute,
      path: "/approvals",
      component: lazyRouteComponent(() => import("./ApprovalsPage"), "ApprovalsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/help",
      component: lazyRouteComponent(() => import("./HelpPage"), "HelpPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/session-history",
      validateSearch: (search): { session?: string; turn?: number } => ({
        session: asText(search.session),
        turn: asPosition(search.turn),
      }),
      component: lazyRouteComponent(() => import("./HistoryPage"), "HistoryPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/session-history/deleted",
      component: lazyRouteComponent(() => import("./DeletedSessionsPage"), "DeletedSessionsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/chat/$sessionKey/debug",
      validateSearch: (search): { event?: number } => ({ event: asPosition(search.event) }),
      component: lazyRouteComponent(() => import("./DebuggerPage"), "DebuggerPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/compare/$left/$right",
      component: lazyRouteComponent(() => import("./ComparePage"), "ComparePage"),
    }),
    createRoute({
      getParentRoute,
      path: "/tasks",
      // A large board is on its way while the screen's code is.
      beforeLoad: ({ search }) => void queryClient.prefetchQuery(boardQuery(search.at)),
      component: lazyRouteComponent(() => import("./TasksPage"), "TasksPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/agents",
      component: lazyRouteComponent(() => import("./AgentsPage"), "AgentsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/crews",
      component: lazyRouteComponent(() => import("./CrewsPage"), "CrewsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/crews/$crewId",
      validateSearch: (search): { tab?: string; dispatch?: string } => ({
        tab: asText(search.tab),
        dispatch: asText(search.dispatch),
      }),
      component: lazyRouteComponent(() => import("./CrewPage"), "CrewPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/dispatches/$id",
      component: lazyRouteComponent(() => import("./DispatchPage"), "DispatchPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/conductor",
      validateSearch: (search): { mission?: string; template?: string; like?: string } => ({
        mission: asText(search.mission),
        template: asText(search.template),
        like: asText(search.like),
      }),
      component: lazyRouteComponent(() => import("./ConductorPage"), "ConductorPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/jobs",
      validateSearch: (search): { open?: string } => ({ open: asText(search.open) }),
      component: lazyRouteComponent(() => import("./JobsPage"), "JobsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/operations",
      component: lazyRouteComponent(() => import("./OperationsPage"), "OperationsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/budgets",
      component: lazyRouteComponent(() => import("./BudgetsPage"), "BudgetsPage"),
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
      component: lazyRouteComponent(() => import("./AuditPage"), "AuditPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/dashboard",
      component: lazyRouteComponent(() => import("./DashboardPage"), "DashboardPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/analytics",
      validateSearch: (search): { days?: number } => ({ days: asPosition(search.days) }),
      component: lazyRouteComponent(() => import("./AnalyticsPage"), "AnalyticsPage"),
    }),
    createRoute({ getParentRoute, path: "/sql", component: lazyRouteComponent(() => import("./SqlPage"), "SqlPage") }),
    createRoute({
      getParentRoute,
      path: "/settings",
      component: lazyRouteComponent(() => import("./SettingsPage"), "SettingsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/settings/$section",
      validateSearch: inProfile,
      component: lazyRouteComponent(() => import("./HermesSettingsPage"), "HermesSettingsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/memory",
      validateSearch: (search): Place & { tab?: string } => ({ ...inFile(search), tab: asText(search.tab) }),
      component: lazyRouteComponent(() => import("./MemoryPage"), "MemoryPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/patterns",
      validateSearch: inProfile,
      component: lazyRouteComponent(() => import("./PatternsPage"), "PatternsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/skills",
      validateSearch: (search): { profile?: string; skill?: string } => ({
        ...inProfile(search),
        skill: asText(search.skill),
      }),
      component: lazyRouteComponent(() => import("./SkillsPage"), "SkillsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/files",
      validateSearch: (search): Place & { trash?: true } => ({
        ...inFile(search),
        trash: search.trash === true || undefined,
      }),
      component: lazyRouteComponent(() => import("./FilesPage"), "FilesPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/terminal",
      component: lazyRouteComponent(() => import("./TerminalPage"), "TerminalPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/logs",
      validateSearch: inProfile,
      component: lazyRouteComponent(() => import("./LogsPage"), "LogsPage"),
    }),
    createRoute({
      getParentRoute,
      path: "/profiles",
      component: lazyRouteComponent(() => import("./ProfilesPage"), "ProfilesPage"),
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
