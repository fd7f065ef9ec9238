import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { SCREENS } from "~/app/navigation";
import { Icon } from "~/components/ui/Icon";
import { PendingBadge } from "~/features/approvals/PendingCount";
import { usePreferences } from "~/lib/preferences";

const MOBILE_SCREENS = ["dashboard", "chat", "approvals", "tasks", "history"];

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
      {SCREENS.filter(({ name }) => MOBILE_SCREENS.includes(name)).map(({ name, to, icon }) => (
        <Link
          key={name}
          to={to}
          aria-label={t(`screens.${name}`)}
          className="flex h-11 flex-1 items-center justify-center gap-1 text-muted -outline-offset-2 aria-[current]:bg-active aria-[current]:text-text"
        >
          <Icon icon={icon} size={20} />
          {name === "approvals" && <PendingBadge />}
        </Link>
      ))}
    </nav>
  );
}
