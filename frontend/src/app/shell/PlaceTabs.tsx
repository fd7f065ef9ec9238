import { Link, useLocation, useParams } from "@tanstack/react-router";
import clsx from "clsx";
import { Fragment, type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import type { Whereabouts } from "~/app/navigation";
import { NEW_SESSION } from "~/features/chat/queries";
import { PartLink } from "./PartLink";

const TAB =
  "flex h-9 shrink-0 items-center gap-1.5 border-transparent border-b-2 px-2 text-muted -outline-offset-2 hover:text-text aria-[current]:border-text aria-[current]:text-text pointer-coarse:h-11";

/** The parts of a place, under its header. An open chat adds its debugger. */
export function PlaceTabs({ place, part: current }: Whereabouts): ReactNode {
  const { t } = useTranslation();
  const row = useRef<HTMLElement>(null);
  const { sessionKey } = useParams({ strict: false });
  const isInDebugger = useLocation().pathname.endsWith("/debug");

  // On a phone the row can be wider than the screen.
  useEffect(() => {
    const tab = row.current?.querySelector<HTMLElement>("[aria-current]");
    if (tab) row.current?.scrollTo({ left: tab.offsetLeft - innerWidth / 2 });
  }, []);

  return (
    <nav
      ref={row}
      aria-label={t("shell.parts", { place: t(`places.${place.name}`) })}
      className={clsx(
        "relative -mt-2 flex gap-2 overflow-x-auto px-2 [scrollbar-width:none]",
        // A phone gives its height to the open chat.
        sessionKey && "max-sm:hidden",
      )}
    >
      {place.parts.map((part) => (
        <Fragment key={part.name}>
          <PartLink part={part} isCurrent={part === current && !isInDebugger} className={TAB} />
          {part === current && sessionKey && sessionKey !== NEW_SESSION && (
            <Link to="/chat/$sessionKey/debug" params={{ sessionKey }} className={TAB}>
              {t("screens.debugger")}
            </Link>
          )}
        </Fragment>
      ))}
    </nav>
  );
}
