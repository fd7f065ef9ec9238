import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/Icon";
import { PendingBadge } from "~/features/approvals/PendingCount";
import { usePreferences } from "~/lib/preferences";
import { SCREENS } from "./screens";

const DOCKED = ["dashboard", "chat", "approvals", "tasks", "history"];

/** True from when a finger or wheel moves the page down, until it moves it up. A reply that grows moves nothing. */
function useIsReadingOn(): boolean {
  const [isReadingOn, setReadingOn] = useState(false);
  useEffect(() => {
    const [ended, finger] = [new AbortController(), { y: 0 }];
    const options = { signal: ended.signal, passive: true };
    const moved = (down: number): void => {
      if (Math.abs(down) > 24) setReadingOn(down > 0);
    };
    addEventListener("wheel", ({ deltaY }) => moved(deltaY), options);
    addEventListener("touchstart", ({ touches }) => Object.assign(finger, { y: touches[0]?.clientY }), options);
    addEventListener("touchmove", ({ touches }) => moved(finger.y - (touches[0]?.clientY ?? finger.y)), options);
    return () => ended.abort();
  }, []);
  return isReadingOn;
}

/** The main screens, within a thumb's reach. It makes way for the keyboard. */
export function Dock(): ReactNode {
  const [{ t }, { mobileChatNavMode: mode }, isReadingOn] = [useTranslation(), usePreferences(), useIsReadingOn()];
  if (mode === "integrated" || (mode === "scroll-hide" && isReadingOn)) return null;
  return (
    <nav
      aria-label={t("shell.dock")}
      className={clsx(
        "flex shrink-0 border-line-subtle border-t bg-sidebar pb-[env(safe-area-inset-bottom)] sm:hidden",
        "[@media(max-height:32rem)]:hidden",
      )}
    >
      {SCREENS.filter(({ name }) => DOCKED.includes(name)).map(({ name, to, icon }) => (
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
