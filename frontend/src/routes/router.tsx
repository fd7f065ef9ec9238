import { createRootRoute, createRoute, createRouter, lazyRouteComponent, redirect } from "@tanstack/react-router";
import { NEW } from "~/features/chat/queries";
import { recall } from "~/lib/remembered";
import { ChatPage, LAST_SESSION } from "./ChatPage";
import { CrashPage, NotFoundPage } from "./ProblemPages";
import { Root } from "./Root";
import { SettingsPage } from "./SettingsPage";

const root = createRootRoute({ component: Root, notFoundComponent: NotFoundPage });
const getParentRoute = (): typeof root => root;

function reopenChat(): never {
  throw redirect({ to: "/chat/$sessionKey", params: { sessionKey: recall(LAST_SESSION) ?? NEW }, replace: true });
}

export const router = createRouter({
  basepath: new URL(document.baseURI).pathname,
  defaultErrorComponent: CrashPage,
  routeTree: root.addChildren([
    createRoute({ getParentRoute, path: "/", beforeLoad: reopenChat }),
    createRoute({ getParentRoute, path: "/chat", beforeLoad: reopenChat }),
    createRoute({ getParentRoute, path: "/chat/$sessionKey", component: ChatPage }),
    createRoute({ getParentRoute, path: "/settings", component: SettingsPage }),
    createRoute({
      getParentRoute,
      path: "/docs",
      component: lazyRouteComponent(() => import("./ReferencePage"), "ReferencePage"),
    }),
  ]),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
