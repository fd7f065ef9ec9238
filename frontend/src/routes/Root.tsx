import { useQuery } from "@tanstack/react-query";
import { Outlet } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useEffect } from "react";
import { Loaded } from "~/components/Loaded";
import { SpentToday } from "~/features/analytics/SpentToday";
import { PendingCount } from "~/features/approvals/PendingCount";
import { LoginScreen } from "~/features/auth/LoginScreen";
import { OpenHint } from "~/features/auth/OpenNotice";
import { loginQuery } from "~/features/auth/queries";
import { ConnectionState } from "~/features/connection/ConnectionState";
import { goLive } from "~/lib/live";
import { useAt } from "~/lib/moment";
import { Palette } from "./Palette";
import { Sidebar } from "./Sidebar";
import { TimeBar, TimeButton, useCanTravel } from "./TimeBar";

function Shell(): ReactNode {
  useEffect(goLive, []);
  const [canTravel, at] = [useCanTravel(), useAt()];
  const isPast = canTravel && at !== undefined;
  return (
    <div className="flex h-full flex-col">
      <div className="flex min-h-0 flex-1">
        <div className="flex w-52 shrink-0 border-line-subtle border-r bg-sidebar max-lg:hidden">
          <Sidebar />
        </div>
        <main className={clsx("flex min-w-0 flex-1 flex-col", isPast && "border-4 border-warning")}>
          {isPast && <TimeBar />}
          <div className="flex min-h-0 flex-1">
            <Outlet />
          </div>
        </main>
      </div>
      <footer className="flex h-8 shrink-0 items-center justify-between gap-4 border-line-subtle border-t bg-sidebar px-4 text-muted text-xs">
        <ConnectionState />
        <OpenHint />
        {canTravel && !isPast && <TimeButton />}
        <SpentToday />
        <PendingCount />
      </footer>
      <Palette />
    </div>
  );
}

export function Root(): ReactNode {
  return <Loaded query={useQuery(loginQuery)}>{(login) => (login.authenticated ? <Shell /> : <LoginScreen />)}</Loaded>;
}
