import { Add01Icon, BubbleChatIcon, Search01Icon, SidebarLeftIcon, SidebarRightIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { EmptyState } from "~/components/EmptyState";
import { MenuButton } from "~/components/Menu";
import { StatusBadge } from "~/components/StatusBadge";
import { NEW } from "~/features/chat/queries";
import { Branches } from "~/features/sessions/Branches";
import { LAST_SESSION, type Session, sessionQuery, stateOf, titleOf } from "~/features/sessions/queries";
import { SessionList } from "~/features/sessions/SessionList";
import { useSessionActions } from "~/features/sessions/useSessionActions";
import { hasStatus } from "~/lib/api";
import { formatUsage } from "~/lib/format";
import { later } from "~/lib/later";
import { prefer, usePreferences } from "~/lib/preferences";
import { remember } from "~/lib/remembered";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useStore } from "~/lib/store";
import { ChatPane } from "./ChatPane";
import { Drawer } from "./Drawer";
import { isFocused } from "./layout";
import { PageHeader } from "./Page";

const Inspector = later(async () => (await import("./Inspector")).Inspector);
const SearchDialog = later(async () => (await import("~/features/search/SearchDialog")).SearchDialog);

function NewChatButton(): ReactNode {
  const [{ t }, navigate] = [useTranslation(), useNavigate()];
  return (
    <Button
      icon={Add01Icon}
      onClick={() => navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW }, search: { at: undefined } })}
    >
      {t("sessions.new")}
    </Button>
  );
}

function Sessions(): ReactNode {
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

function SessionFacts({ session }: { session: Session }): ReactNode {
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
      <StatusBadge tone={stateOf(session).tone}>
        <span className="max-sm:sr-only">
          {session.archived && session.status === "idle" ? t("history.kinds.archived") : stateOf(session).text}
        </span>
      </StatusBadge>
      <MenuButton label={t("sessions.actions")} actions={actionsFor(session)} />
      {dialog}
    </>
  );
}

export function ChatPage(): ReactNode {
  const [{ t }, navigate, { inspectorOpen }, focused] = [
    useTranslation(),
    useNavigate(),
    usePreferences(),
    useStore(isFocused),
  ];
  const [{ sessionKey: key }, { at, turn, agent, backend }] = [
    useParams({ from: "/chat/$sessionKey" }),
    useSearch({ from: "/chat/$sessionKey" }),
  ];
  const { data, error } = useQuery({ ...sessionQuery(key, at), enabled: key !== NEW });
  const [isGone, [isSearching, setSearching]] = [hasStatus(error, 404), useState(false)];
  const session = isGone ? undefined : data;
  const open = (sessionKey: string, replace = false): void =>
    void navigate({ to: "/chat/$sessionKey", params: { sessionKey }, replace });
  const canInspect = session && at === undefined;
  const toggleInspector = (): void => prefer({ inspectorOpen: !inspectorOpen });
  const closeOverlay = (): boolean => {
    const isCovering = !!canInspect && inspectorOpen && !focused && !matchMedia("(min-width: 80rem)").matches;
    if (isCovering) toggleInspector();
    return isCovering;
  };

  useEffect(() => remember(LAST_SESSION, isGone && at === undefined ? "" : key), [key, isGone, at]);
  // 1.20's links say `main` for the latest session.
  const latest = key === "main" && session?.key;
  useEffect(() => {
    if (latest) void navigate({ to: "/chat/$sessionKey", params: { sessionKey: latest }, replace: true });
  }, [latest, navigate]);
  useShortcut(SHORTCUTS.chat.search, () => setSearching(true));
  useShortcut(SHORTCUTS.chat.inspector, canInspect && toggleInspector);

  const sessionsButton = (
    <Drawer icon={SidebarLeftIcon} label={t("sessions.title")} className="md:hidden">
      <Sessions />
    </Drawer>
  );
  const actions = (
    <>
      {session && <SessionFacts session={session} />}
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
          <Sessions />
        </div>
      )}
      <div className="flex min-w-0 flex-1 flex-col">
        <PageHeader
          title={session ? titleOf(session) : key === NEW ? t("sessions.new") : t("screens.chat")}
          leading={sessionsButton}
          actions={actions}
        />
        {isGone ? (
          <EmptyState
            icon={BubbleChatIcon}
            title={t("sessions.gone")}
            description={t(at === undefined ? "sessions.goneDetail" : "time.noSession")}
            action={<NewChatButton />}
          />
        ) : (
          <>
            {session && at === undefined && <Branches session={session} />}
            <ChatPane
              first={{ agentId: agent, backendOverride: backend }}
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
