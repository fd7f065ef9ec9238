import { Add01Icon, Cancel01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/Button";
import { NEW } from "~/features/chat/queries";
import { LAST_SESSION, sessionQuery, titleOf } from "~/features/sessions/queries";
import { hasStatus } from "~/lib/api";
import { recall, remember } from "~/lib/remembered";
import { ChatPane } from "./ChatPane";

/** The latest chat, beside another screen. */
export function SideChat({ onClose }: { onClose: () => void }): ReactNode {
  const [{ t }, [wanted, setWanted]] = [useTranslation(), useState(() => recall(LAST_SESSION) ?? NEW)];
  const { data, error } = useQuery({ ...sessionQuery(wanted), enabled: wanted !== NEW });
  const [sessionKey, session] = hasStatus(error, 404) ? [NEW, undefined] : [wanted, data];
  const panel = useRef<HTMLElement>(null);
  const open = (key: string): void => {
    setWanted(key);
    remember(LAST_SESSION, key);
  };
  return (
    <aside
      ref={panel}
      aria-label={t("shortcuts.names.sideChat")}
      className="flex w-104 max-w-full shrink-0 flex-col border-line-subtle border-l bg-bg max-lg:absolute max-lg:inset-y-0 max-lg:right-0"
    >
      <div className="flex h-14 shrink-0 items-center gap-1 border-header-line border-b pr-2 pl-4">
        <Link
          to="/chat/$sessionKey"
          params={{ sessionKey }}
          className="min-w-0 flex-1 truncate font-heading font-semibold hover:underline"
        >
          {session ? titleOf(session) : t("sessions.new")}
        </Link>
        <IconButton icon={Add01Icon} label={t("sessions.new")} onClick={() => open(NEW)} />
        <IconButton icon={Cancel01Icon} label={t("common.close")} onClick={onClose} />
      </div>
      <ChatPane
        sessionKey={sessionKey}
        session={session}
        open={open}
        onEscape={() => !panel.current?.contains(document.activeElement)}
      />
    </aside>
  );
}
