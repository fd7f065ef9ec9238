// The frames that every screen is built in.

import { Menu01Icon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { usePending } from "~/features/approvals/usePending";
import { usePreferences } from "~/lib/preferences";
import { Drawer } from "./Drawer";
import { Sidebar } from "./Sidebar";

interface HeaderProps {
  title: string;
  /** Beside the menu button, before the title. */
  leading?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, leading, actions }: HeaderProps): ReactNode {
  const { t } = useTranslation();
  const pending = usePending()?.total;
  const hasSidebar = !usePreferences().sidebarHidden;

  useEffect(() => {
    document.title = `${pending ? `(${pending}) ` : ""}${title} · ${t("product")}`;
  }, [title, pending, t]);

  return (
    <header className="flex h-14 shrink-0 items-center gap-1 border-header-line border-b bg-header px-2 sm:gap-2 lg:px-4">
      <Drawer icon={Menu01Icon} label={t("shell.navigation")} className={hasSidebar ? "lg:hidden" : ""}>
        <Sidebar />
      </Drawer>
      {leading}
      <h1 className="min-w-0 flex-1 truncate font-heading font-semibold text-base" title={title}>
        {title}
      </h1>
      {actions}
    </header>
  );
}

/** A screen that fills the window, and scrolls its own parts. */
export function FullHeightPage({ children, ...header }: HeaderProps & { children: ReactNode }): ReactNode {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader {...header} />
      {children}
    </div>
  );
}

/** A screen that is one scrolling column. */
export function Page({ wide, children, ...header }: HeaderProps & { wide?: boolean; children: ReactNode }): ReactNode {
  return (
    <FullHeightPage {...header}>
      <div className="relative overflow-y-auto">
        <div className={clsx("mx-auto grid grid-cols-1 p-4", wide ? "max-w-7xl gap-4" : "max-w-4xl gap-8 sm:p-8")}>
          {children}
        </div>
      </div>
    </FullHeightPage>
  );
}
