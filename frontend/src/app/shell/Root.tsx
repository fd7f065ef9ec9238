// The root of every route: a public page, the login screen, or the shell with its sidebar, status line and overlays.

import { useQuery } from "@tanstack/react-query";
import { Outlet, useLocation, useMatches } from "@tanstack/react-router";
import clsx from "clsx";
import i18next from "i18next";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { PUBLIC_PAGES } from "~/app/publicPages";
import { isFocusMode, isSideChatOpen, isTerminalOpen, overlay } from "~/app/shellState";
import { Dialog } from "~/components/ui/Dialog";
import { QueryState } from "~/components/ui/QueryState";
import { showToast } from "~/components/ui/Toasts";
import { LoginScreen } from "~/features/access/LoginScreen";
import { useAsOf } from "~/lib/asOf";
import { useIsChangingUser } from "~/lib/changeOfUser";
import { draftCleanupCount, watchRemovals } from "~/lib/draftCleanup";
import { lazyComponent } from "~/lib/lazyComponent";
import { connectToLog, isConnected } from "~/lib/live";
import { loginQuery, usePerson } from "~/lib/people";
import { usePreferences } from "~/lib/preferences";
import { useStore } from "~/lib/store";
import { MobileNav } from "./MobileNav";
import { PermittedOutlet } from "./PermittedOutlet";
import { SettingsList } from "./SettingsNavigation";
import { Sidebar } from "./Sidebar";
import { StatusLine } from "./StatusLine";
import { TimeBar, useSupportsTimeTravel } from "./TimeBar";
import { useAlerts } from "./useAlerts";
import { useShellShortcuts } from "./useShellShortcuts";
import { useWhereabouts } from "./useWhereabouts";

const CommandPalette = lazyComponent(async () => (await import("~/app/palette/CommandPalette")).CommandPalette);
const ShortcutList = lazyComponent(async () => (await import("./ShortcutList")).ShortcutList);
const TerminalPanel = lazy(() => import("./TerminalPanel"));
const StartWorkDialog = lazy(async () => ({ default: (await import("~/pages/work/StartWorkDialog")).StartWorkDialog }));
const SideChat = lazyComponent(async () => (await import("./SideChat")).SideChat);

function Overlay(): ReactNode {
  const { t } = useTranslation();
  const shown = useStore(overlay);
  const close = () => overlay.set(undefined);
  if (shown === "startWork") {
    return (
      <Suspense>
        <StartWorkDialog onClose={close} />
      </Suspense>
    );
  }
  return (
    shown && (
      <Dialog label={t(shown === "palette" ? "palette.open" : "shortcuts.title")} onClose={close}>
        {shown === "palette" ? <CommandPalette onRun={close} /> : <ShortcutList className="p-6" />}
      </Dialog>
    )
  );
}

/** A phone has no status line in view to say that the page is out of date. */
function OfflineBanner(): ReactNode {
  const { t } = useTranslation();
  return (
    !useStore(isConnected) && (
      <p className="bg-danger/10 px-4 py-1 text-danger text-xs sm:hidden">{t("connection.offline")}</p>
    )
  );
}

function Shell(): ReactNode {
  useEffect(connectToLog, []);
  useEffect(watchRemovals, []);
  useEffect(() => draftCleanupCount.subscribe(() => showToast({ title: i18next.t("forms.cleaned") }, 10_000)), []);
  useShellShortcuts();
  useAlerts();
  const canTravel = useSupportsTimeTravel();
  const at = useAsOf();
  const preferences = usePreferences();
  const focused = useStore(isFocusMode);
  const isPast = canTravel && at !== undefined;
  const { pathname } = useLocation();
  const isOnChat = pathname.startsWith("/chat");
  const { isAdmin, canAct } = usePerson();
  const sideChat = useStore(isSideChatOpen) && canAct;
  const wantsTerminal = useStore(isTerminalOpen) && isAdmin;
  const hasTerminalPanel = wantsTerminal && pathname !== "/terminal";
  // A phone has room for one bar at the bottom, so the dock gives way to a message box.
  const hasComposer = isOnChat ? canAct && !isPast && !pathname.endsWith("/debug") : sideChat;
  const { place, part } = useWhereabouts();

  return (
    <div className="flex h-full flex-col">
      <div className="relative flex min-h-0 flex-1">
        {!preferences.sidebarHidden && !focused && (
          <div className="flex w-68 shrink-0 border-line-subtle border-r bg-sidebar max-lg:hidden">
            <Sidebar />
          </div>
        )}
        <main className={clsx("flex min-w-0 flex-1 flex-col", isPast && "border-4 border-warning")}>
          <OfflineBanner />
          {isPast && <TimeBar />}
          <div className="relative flex min-h-0 flex-1">
            {place?.name === "settings" && part && <SettingsList place={place} part={part} />}
            <PermittedOutlet />
          </div>
          <Suspense>{hasTerminalPanel && <TerminalPanel />}</Suspense>
        </main>
        {sideChat && !isOnChat && <SideChat onClose={() => isSideChatOpen.set(false)} />}
      </div>
      <StatusLine className="max-sm:hidden" />
      {!focused && !hasComposer && !hasTerminalPanel && <MobileNav />}
      <Overlay />
    </div>
  );
}

function PrivatePages(): ReactNode {
  const query = useQuery(loginQuery);
  if (useIsChangingUser()) return null;
  return (
    <QueryState query={query}>
      {(login) => (login.authenticated ? <Shell /> : <LoginScreen login={login} />)}
    </QueryState>
  );
}

export function Root(): ReactNode {
  // The matched route and not the address, which changes while the former page is still on screen.
  const isPublic = useMatches({ select: (matches) => matches.some(({ routeId }) => PUBLIC_PAGES.includes(routeId)) });
  return isPublic ? <Outlet /> : <PrivatePages />;
}
