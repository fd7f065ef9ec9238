import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { NeedsYouBadge } from "~/features/inbox/NeedsYouCount";
import { usePreferences } from "~/lib/preferences";
import { usePlaces } from "./usePlaces";
import { useWhereabouts } from "./useWhereabouts";

/** The other places are in the sidebar. */
const DOCKED = ["inbox", "chats", "work", "schedules", "agents"];

/**
 * True after the user scrolls down, until they scroll up. It watches wheel and touch events, so that a growing reply
 * does not count as scrolling.
 */
function useIsScrollingDown(): boolean {
  const [isScrollingDown, setScrollingDown] = useState(false);

  useEffect(() => {
    const ended = new AbortController();
    let touchStartY = 0;
    const options = { signal: ended.signal, passive: true };

    const onScroll = (distance: number): void => {
      if (Math.abs(distance) > 24) setScrollingDown(distance > 0);
    };

    addEventListener("wheel", ({ deltaY }) => onScroll(deltaY), options);
    addEventListener(
      "touchstart",
      ({ touches }) => {
        touchStartY = touches[0]?.clientY ?? Number.NaN;
      },
      options,
    );
    addEventListener(
      "touchmove",
      ({ touches }) => onScroll(touchStartY - (touches[0]?.clientY ?? touchStartY)),
      options,
    );
    return () => ended.abort();
  }, []);

  return isScrollingDown;
}

/** The bottom navigation bar on phones. It hides while the on-screen keyboard is up. */
export function MobileNav(): ReactNode {
  const { t } = useTranslation();
  const { mobileChatNavMode: mode } = usePreferences();
  const current = useWhereabouts().place;
  const docked = usePlaces().filter(({ name }) => DOCKED.includes(name));
  const isScrollingDown = useIsScrollingDown();
  if (mode === "integrated" || (mode === "scroll-hide" && isScrollingDown)) return null;

  return (
    <nav
      aria-label={t("shell.dock")}
      className={clsx(
        "flex shrink-0 border-line-subtle border-t bg-sidebar pb-[env(safe-area-inset-bottom)] sm:hidden",
        "[@media(max-height:32rem)]:hidden",
      )}
    >
      {docked.map((place) => (
        <Link
          key={place.name}
          to={place.parts[0].path}
          activeOptions={{ exact: true }}
          aria-current={place === current ? "page" : undefined}
          className="relative flex h-13 min-w-0 flex-1 flex-col items-center justify-center gap-0.5 text-muted text-xs -outline-offset-2 aria-[current]:bg-active aria-[current]:text-text"
        >
          <Icon icon={place.icon} size={20} />
          {t(`places.${place.name}`)}
          {place.name === "inbox" && (
            <span className="absolute top-0.5 left-1/2 ml-1.5 flex">
              <NeedsYouBadge />
            </span>
          )}
        </Link>
      ))}
    </nav>
  );
}
