import { Add01Icon, BubbleChatIcon, Search01Icon, SidebarLeftIcon, SidebarRightIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Drawer } from "~/app/shell/Drawer";
import { PageHeader } from "~/app/shell/Page";
import { isFocusMode } from "~/app/shellState";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { MenuButton } from "~/components/ui/Menu";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { LATEST_SESSION, NEW_SESSION } from "~/features/chat/queries";
import { ForkBar } from "~/features/sessions/ForkBar";
import { LAST_SESSION, type Session, sessionQuery, sessionStatusLabel, titleOf } from "~/features/sessions/queries";
import { SessionList } from "~/features/sessions/SessionList";
import { useSessionActions } from "~/features/sessions/useSessionActions";
import { hasStatus } from "~/lib/api/client";
import { formatUsage } from "~/lib/format";
import { lazyComponent } from "~/lib/lazyComponent";
import { setPreferences, usePreferences } from "~/lib/preferences";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { saveLocal } from "~/lib/storage";
import { useStore } from "~/lib/store";
import { ChatPane } from "./ChatPane";

const Inspector = lazyComponent(async () => (await import("./Inspector")).Inspector);
const SearchDialog = lazyComponent(async () => (await import("~/features/search/SearchDialog")).SearchDialog);

function NewChatButton(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  return (
    <Button
      icon={Add01Icon}
      onClick={() =>
        navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW_SESSION }, search: { at: undefined } })
      }
    >
      {t("sessions.new")}
    </Button>
  );
}

function SessionSidebar(): ReactNode {
  const { t } = useTranslation();
  return (
    <nav aria-label={t("sessions.title")} className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex h-14 shrink-0 items-center justify-between border-header-line border-b pr-2 pl-5">
        <p className="font-heading font-semibold">{t("sessions.title")}</p>
        <NewChatButton />
      </div>
      <SessionList />
    </nav>
  );
}

function SessionHeaderActions({ session }: { session: Session }): ReactNode {
  const { t } = useTranslation();
  const { actionsFor, dialog } = useSessionActions();

  return (
    <>
      {session.totalTokens > 0 && (
        <span className="shrink-0 font-mono text-muted text-xs max-xl:hidden">
          {formatUsage(session.totalTokens, session.costUsd, session.uncostedRuns)}
        </span>
      )}
      {session.supervised && (
        <span className="shrink-0 text-muted text-xs max-sm:hidden">{t("conductor.fields.supervised")}</span>
      )}
      <StatusBadge tone={sessionStatusLabel(session).tone}>
        <span className="max-sm:sr-only">
          {session.archived && session.status === "idle"
            ? t("history.kinds.archived")
            : sessionStatusLabel(session).text}
        </span>
      </StatusBadge>
      <MenuButton label={t("sessions.actions")} actions={actionsFor(session)} />
      {dialog}
    </>
  );
}

export function ChatPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { inspectorOpen } = usePreferences();
  const focused = useStore(isFocusMode);
  const { sessionKey: key } = useParams({ from: "/chat/$sessionKey" });
  const { at, turn, agent, backend } = useSearch({ from: "/chat/$sessionKey" });
  const { data, error } = useQuery({ ...sessionQuery(key, at), enabled: key !== NEW_SESSION });
  const isGone = hasStatus(error, 404);
  const [isSearching, setSearching] = useState(false);
  const session = isGone ? undefined : data;
  const open = (sessionKey: string, replace = false): void =>
    void navigate({ to: "/chat/$sessionKey", params: { sessionKey }, replace });
  const canInspect = session && at === undefined;
  const toggleInspector = (): void => setPreferences({ inspectorOpen: !inspectorOpen });

  const closeOverlay = (): boolean => {
    const isCovering = !!canInspect && inspectorOpen && !focused && !matchMedia("(min-width: 80rem)").matches;
    if (isCovering) toggleInspector();
    return isCovering;
  };

  useEffect(() => saveLocal(LAST_SESSION, isGone && at === undefined ? "" : key), [key, isGone, at]);
  const latest = key === LATEST_SESSION && session?.key;

  useEffect(() => {
    if (latest) void navigate({ to: "/chat/$sessionKey", params: { sessionKey: latest }, replace: true });
  }, [latest, navigate]);

  useShortcut(SHORTCUTS.chat.search, () => setSearching(true));
  useShortcut(SHORTCUTS.chat.inspector, canInspect && toggleInspector);

  const fallbackTitle = key === NEW_SESSION ? t("sessions.new") : t("screens.chat");

  const sessionsButton = (
    <Drawer icon={SidebarLeftIcon} label={t("sessions.title")} className="md:hidden">
      <SessionSidebar />
    </Drawer>
  );

  const actions = (
    <>
      {session && <SessionHeaderActions session={session} />}
      <IconButton icon={Search01Icon} label={t("search.title")} onClick={() => setSearching(true)} />
      {canInspect && (
        <IconButton
          icon={SidebarRightIcon}
          label={t("inspector.title")}
          aria-pressed={inspectorOpen}
          onClick={toggleInspector}
        />
      )}
    </>
  );

  return (
    <>
      {!focused && (
        <div className="flex w-68 shrink-0 border-line-subtle border-r bg-panel max-md:hidden">
          <SessionSidebar />
        </div>
      )}
      <div className="flex min-w-0 flex-1 flex-col">
        <PageHeader title={session ? titleOf(session) : fallbackTitle} leading={sessionsButton} actions={actions} />
        {isGone ? (
          <EmptyState
            icon={BubbleChatIcon}
            title={t("sessions.gone")}
            description={t(at === undefined ? "sessions.goneDetail" : "time.noSession")}
            action={<NewChatButton />}
          />
        ) : (
          <>
            {session && at === undefined && <ForkBar session={session} />}
            <ChatPane
              initialSettings={{ agentId: agent, backendOverride: backend }}
              sessionKey={key}
              session={session}
              at={at}
              from={turn}
              open={open}
              onEscape={closeOverlay}
            />
          </>
        )}
      </div>
      {canInspect && inspectorOpen && !focused && <Inspector session={session} onClose={toggleInspector} />}
      {isSearching && <SearchDialog session={session?.key} onClose={() => setSearching(false)} />}
    </>
  );
}
