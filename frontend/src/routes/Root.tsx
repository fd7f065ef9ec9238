import { useQuery } from "@tanstack/react-query";
import { Outlet, useLocation } from "@tanstack/react-router";
import clsx from "clsx";
import i18next from "i18next";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Dialog } from "~/components/Dialog";
import { Loaded } from "~/components/Loaded";
import { report } from "~/components/Toasts";
import { SpentToday } from "~/features/analytics/SpentToday";
import { PendingCount } from "~/features/approvals/PendingCount";
import { LoginScreen } from "~/features/auth/LoginScreen";
import { OpenHint } from "~/features/auth/OpenNotice";
import { loginQuery } from "~/features/auth/queries";
import { BudgetHint } from "~/features/budgets/BudgetHint";
import { ConnectionState } from "~/features/connection/ConnectionState";
import { MachineLoad } from "~/features/connection/MachineLoad";
import { later } from "~/lib/later";
import { goLive } from "~/lib/live";
import { useAt } from "~/lib/moment";
import { usePreferences } from "~/lib/preferences";
import { cleanings, watchRemovals } from "~/lib/removals";
import { useStore } from "~/lib/store";
import { Dock } from "./Dock";
import { hasSideChat, hasTerminal, isFocused, overlay } from "./layout";
import { Sidebar } from "./Sidebar";
import { TimeBar, TimeButton, useCanTravel } from "./TimeBar";
import { useAlerts } from "./useAlerts";
import { useShellShortcuts } from "./useShellShortcuts";

const Commands = later(async () => (await import("./Commands")).Commands);
const ShortcutList = later(async () => (await import("./ShortcutList")).ShortcutList);
const TerminalPanel = lazy(() => import("./TerminalPanel"));
const SideChat = later(async () => (await import("./SideChat")).SideChat);

function Overlay(): ReactNode {
  const [{ t }, shown, close] = [useTranslation(), useStore(overlay), () => overlay.set(undefined)];
  return (
    shown && (
      <Dialog label={t(shown === "palette" ? "palette.open" : "shortcuts.title")} onClose={close}>
        {shown === "palette" ? <Commands onRun={close} /> : <ShortcutList className="p-6" />}
      </Dialog>
    )
  );
}

function Shell(): ReactNode {
  useEffect(goLive, []);
  useEffect(watchRemovals, []);
  useEffect(() => cleanings.subscribe(() => report({ title: i18next.t("forms.cleaned") }, 10_000)), []);
  useShellShortcuts();
  useAlerts();
  const [{ t }, canTravel, at, wishes, focused] = [
    useTranslation(),
    useCanTravel(),
    useAt(),
    usePreferences(),
    useStore(isFocused),
  ];
  const [isPast, isOnChat, sideChat] = [
    canTravel && at !== undefined,
    useLocation().pathname.startsWith("/chat"),
    useStore(hasSideChat),
  ];
  const [wantsTerminal, isOnTerminal] = [useStore(hasTerminal), useLocation().pathname === "/terminal"];
  return (
    <div className="flex h-full flex-col">
      <div className="relative flex min-h-0 flex-1">
        {!wishes.sidebarHidden && !focused && (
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
        {sideChat && !isOnChat && <SideChat onClose={() => hasSideChat.set(false)} />}
      </div>
      <footer className="flex h-8 shrink-0 items-center justify-between gap-4 border-line-subtle border-t bg-sidebar px-4 text-muted text-xs">
        {focused ? (
          <button type="button" className="min-h-6 hover:text-text" onClick={() => isFocused.set(false)}>
            {t("shell.unfocus")}
          </button>
        ) : (
          <>
            <ConnectionState />
            <OpenHint />
            {wishes.showSystemMetricsFooter && <MachineLoad />}
            <span className="-ml-4 flex-1" />
            {canTravel && !isPast && <TimeButton />}
            <BudgetHint />
            <SpentToday />
          </>
        )}
        <PendingCount />
      </footer>
      {!focused && <Dock />}
      <Overlay />
    </div>
  );
}

export function Root(): ReactNode {
  return (
    <Loaded query={useQuery(loginQuery)}>
      {(login) => (login.authenticated ? <Shell /> : <LoginScreen usesToken={login.usesToken} />)}
    </Loaded>
  );
}
