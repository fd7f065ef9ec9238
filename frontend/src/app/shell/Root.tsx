// The root of every route: the login screen, or the shell with its sidebar, status line and overlays.

import { useQuery } from "@tanstack/react-query";
import { Outlet, useLocation } from "@tanstack/react-router";
import clsx from "clsx";
import i18next from "i18next";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { isFocusMode, isSideChatOpen, isTerminalOpen, overlay } from "~/app/shellState";
import { Dialog } from "~/components/ui/Dialog";
import { QueryState } from "~/components/ui/QueryState";
import { showToast } from "~/components/ui/Toasts";
import { LoginScreen } from "~/features/access/LoginScreen";
import { NoPasswordHint } from "~/features/access/NoPasswordNotice";
import { loginQuery } from "~/features/access/queries";
import { SpentToday } from "~/features/analytics/SpentToday";
import { PendingCount } from "~/features/approvals/PendingCount";
import { ConnectionState } from "~/features/backends/ConnectionState";
import { MachineLoad } from "~/features/backends/MachineLoad";
import { BudgetHint } from "~/features/budgets/BudgetHint";
import { useAsOf } from "~/lib/asOf";
import { draftCleanupCount, watchRemovals } from "~/lib/draftCleanup";
import { lazyComponent } from "~/lib/lazyComponent";
import { connectToLog } from "~/lib/live";
import { usePreferences } from "~/lib/preferences";
import { useStore } from "~/lib/store";
import { MobileNav } from "./MobileNav";
import { Sidebar } from "./Sidebar";
import { TimeBar, TimeButton, useSupportsTimeTravel } from "./TimeBar";
import { useAlerts } from "./useAlerts";
import { useShellShortcuts } from "./useShellShortcuts";

const CommandPalette = lazyComponent(async () => (await import("./CommandPalette")).CommandPalette);
const ShortcutList = lazyComponent(async () => (await import("./ShortcutList")).ShortcutList);
const TerminalPanel = lazy(() => import("./TerminalPanel"));
const SideChat = lazyComponent(async () => (await import("./SideChat")).SideChat);

function Overlay(): ReactNode {
  const { t } = useTranslation();
  const shown = useStore(overlay);
  const close = () => overlay.set(undefined);
  return (
    shown && (
      <Dialog label={t(shown === "palette" ? "palette.open" : "shortcuts.title")} onClose={close}>
        {shown === "palette" ? <CommandPalette onRun={close} /> : <ShortcutList className="p-6" />}
      </Dialog>
    )
  );
}

function Shell(): ReactNode {
  useEffect(connectToLog, []);
  useEffect(watchRemovals, []);
  useEffect(() => draftCleanupCount.subscribe(() => showToast({ title: i18next.t("forms.cleaned") }, 10_000)), []);
  useShellShortcuts();
  useAlerts();
  const { t } = useTranslation();
  const canTravel = useSupportsTimeTravel();
  const at = useAsOf();
  const preferences = usePreferences();
  const focused = useStore(isFocusMode);
  const isPast = canTravel && at !== undefined;
  const isOnChat = useLocation().pathname.startsWith("/chat");
  const sideChat = useStore(isSideChatOpen);
  const wantsTerminal = useStore(isTerminalOpen);
  const isOnTerminal = useLocation().pathname === "/terminal";

  return (
    <div className="flex h-full flex-col">
      <div className="relative flex min-h-0 flex-1">
        {!preferences.sidebarHidden && !focused && (
          <div className="flex w-52 shrink-0 border-line-subtle border-r bg-sidebar max-lg:hidden">
            <Sidebar />
          </div>
        )}
        <main className={clsx("flex min-w-0 flex-1 flex-col", isPast && "border-4 border-warning")}>
          {isPast && <TimeBar />}
          <div className="relative flex min-h-0 flex-1">
            <Outlet />
          </div>
          <Suspense>{wantsTerminal && !isOnTerminal && <TerminalPanel />}</Suspense>
        </main>
        {sideChat && !isOnChat && <SideChat onClose={() => isSideChatOpen.set(false)} />}
      </div>
      <footer className="flex h-8 shrink-0 items-center justify-between gap-4 border-line-subtle border-t bg-sidebar px-4 text-muted text-xs">
        {focused ? (
          <button type="button" className="min-h-6 hover:text-text" onClick={() => isFocusMode.set(false)}>
            {t("shell.unfocus")}
          </button>
        ) : (
          <>
            <ConnectionState />
            <NoPasswordHint />
            {preferences.showSystemMetricsFooter && <MachineLoad />}
            <span className="-ml-4 flex-1" />
            {canTravel && !isPast && <TimeButton />}
            <BudgetHint />
            <SpentToday />
          </>
        )}
        <PendingCount />
      </footer>
      {!focused && <MobileNav />}
      <Overlay />
    </div>
  );
}

export function Root(): ReactNode {
  return (
    <QueryState query={useQuery(loginQuery)}>
      {(login) => (login.authenticated ? <Shell /> : <LoginScreen usesToken={login.usesToken} />)}
    </QueryState>
  );
}
