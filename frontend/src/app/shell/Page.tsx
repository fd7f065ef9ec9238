// The frames that every screen is built in.

import { Menu01Icon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { isFocusMode } from "~/app/shellState";
import { StatusDot } from "~/components/ui/StatusBadge";
import { useNeedsYou } from "~/features/inbox/queries";
import { usePreferences } from "~/lib/preferences";
import { useStore } from "~/lib/store";
import { Drawer } from "./Drawer";
import { PlaceTabs } from "./PlaceTabs";
import { SettingsMenu } from "./SettingsNavigation";
import { Sidebar } from "./Sidebar";
import { StatusLine } from "./StatusLine";
import { useWhereabouts } from "./useWhereabouts";

interface HeaderProps {
  /** The name of what is open, such as a chat or a crew. Without it, the header names the place. */
  title?: string;
  /** Beside the menu button, before the title. */
  leading?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, leading, actions }: HeaderProps): ReactNode {
  const { t } = useTranslation();
  const pending = useNeedsYou()?.length;
  const hasSidebar = !usePreferences().sidebarHidden;
  const isFocused = useStore(isFocusMode);
  const { place, part } = useWhereabouts();
  const isSettings = place?.name === "settings";
  const placeName = place ? t(`places.${place.name}`) : "";
  const partName = part && part.name !== "inbox" ? t(`screens.${part.name}`) : placeName;
  const heading = title ?? (isSettings ? partName : placeName);

  useEffect(() => {
    document.title = `${pending ? `(${pending}) ` : ""}${title ?? partName} · ${t("product")}`;
  }, [title, partName, pending, t]);

  return (
    <header className="shrink-0 border-header-line border-b bg-header">
      <div
        className={clsx(
          "flex min-h-14 items-center justify-end gap-1 px-2 sm:gap-2 lg:px-4",
          !title && "flex-wrap py-2",
        )}
      >
        <div className={clsx("relative flex", hasSidebar && "lg:hidden")}>
          <Drawer icon={Menu01Icon} label={t("shell.navigation")}>
            <Sidebar footer={<StatusLine className="flex-wrap gap-y-0 py-1 sm:hidden" />} />
          </Drawer>
          {!!pending && (
            <span className="pointer-events-none absolute top-1 right-1 flex">
              <StatusDot tone="attention" />
            </span>
          )}
        </div>
        {leading}
        <h1
          // A place's name keeps its room, and the actions go below it in a language with long words.
          className={clsx(
            "wrap-anywhere line-clamp-2 flex-1 font-heading font-semibold text-base leading-tight sm:line-clamp-1",
            title ? "min-w-0" : "min-w-fit",
          )}
          title={heading}
        >
          {heading}
        </h1>
        {actions}
      </div>
      {place && part && isSettings && <SettingsMenu place={place} part={part} />}
      {place && part && !isSettings && !isFocused && place.parts.length > 1 && <PlaceTabs place={place} part={part} />}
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
