import { Add01Icon, Cancel01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { NEW_SESSION } from "~/features/chat/queries";
import { LAST_SESSION, sessionQuery, titleOf } from "~/features/sessions/queries";
import { hasStatus } from "~/lib/api/client";
import { loadLocal, saveLocal } from "~/lib/storage";
import { ChatPane } from "~/pages/chat/ChatPane";

/** The latest chat, beside another screen. */
export function SideChat({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const [requestedKey, setRequestedKey] = useState(() => loadLocal(LAST_SESSION) ?? NEW_SESSION);
  const { data, error } = useQuery({ ...sessionQuery(requestedKey), enabled: requestedKey !== NEW_SESSION });
  const isGone = hasStatus(error, 404);
  const sessionKey = isGone ? NEW_SESSION : requestedKey;
  const session = isGone ? undefined : data;
  const panel = useRef<HTMLElement>(null);

  const open = (key: string): void => {
    setRequestedKey(key);
    saveLocal(LAST_SESSION, key);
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
        <IconButton icon={Add01Icon} label={t("sessions.new")} onClick={() => open(NEW_SESSION)} />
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
