import {
  Add01Icon,
  BubbleChatIcon,
  FileEditIcon,
  Folder01Icon,
  Search01Icon,
  SidebarRightIcon,
} from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Navigate, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { PageHeader } from "~/app/shell/Page";
import { isFocusMode } from "~/app/shellState";
import { MembersOnly } from "~/components/domain/RoleGates";
import { WorktreeButton } from "~/components/domain/worktrees/WorktreeButton";
import { FileOpenerContext } from "~/components/markdown/fileContexts";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { folderActionsOf } from "~/features/changes/chatActions";
import { LATEST_SESSION, NEW_SESSION } from "~/features/chat/queries";
import { type ReplayAction, replayActionsOf } from "~/features/replays/chatActions";
import { ForkBar } from "~/features/sessions/ForkBar";
import { LAST_SESSION, type Session, sessionQuery, sessionStatusLabel, titleOf } from "~/features/sessions/queries";
import { SessionTags } from "~/features/sessions/SessionTags";
import { useSessionActions } from "~/features/sessions/useSessionActions";
import { SharingBar } from "~/features/sharing/SharingBar";
import { shareActionsOf } from "~/features/sharing/shareActions";
import { hasStatus } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { folderPane, showInFolderPane } from "~/lib/folderPane";
import { formatUsage } from "~/lib/format";
import { lazyComponent } from "~/lib/lazyComponent";
import { usePerson } from "~/lib/people";
import { setPreferences, usePreferences } from "~/lib/preferences";
import { useProject, useProjectChoices } from "~/lib/projects";
import { rightsIn } from "~/lib/sharing";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { saveLocal } from "~/lib/storage";
import { useStore } from "~/lib/store";
import { ChatPane } from "./ChatPane";
import { NewChatPlace } from "./NewChatPlace";

const Inspector = lazyComponent(async () => (await import("./Inspector")).Inspector);
const ChatProjectDialog = lazyComponent(
  async () => (await import("~/features/sessions/ChatProjectDialog")).ChatProjectDialog,
);
const ShareDialog = lazyComponent(async () => (await import("~/features/sharing/ShareDialog")).ShareDialog);
const LinkDialog = lazyComponent(async () => (await import("~/features/sharing/LinkDialog")).LinkDialog);
const FolderPane = lazyComponent(async () => (await import("./FolderPane")).FolderPane);
const ReplayLastTurn = lazyComponent(async () => (await import("./ReplayLastTurn")).ReplayLastTurn);
const RewindLastTurn = lazyComponent(async () => (await import("./RewindLastTurn")).RewindLastTurn);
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

/** `phoneActions` have buttons of their own in a wider window. On a phone they join the menu, to leave room for the title. */
function SessionHeaderActions({ session, phoneActions }: { session: Session; phoneActions: Action[] }): ReactNode {
  const { t } = useTranslation();
  const { actionsFor, dialog } = useSessionActions();
  const [isMoving, setMoving] = useState(false);
  const project = useProject(session.projectId);
  const hasProjects = useProjectChoices(session.projectId).length > 0;
  const person = usePerson();
  const canChange = useAsOf() === undefined && rightsIn(session.access, person).canManage;
  const canMove = canChange && hasProjects;
  const [sharing, setSharing] = useState<"people" | "link">();
  const close = (): void => setSharing(undefined);
  const shareActions = shareActionsOf(session, useAsOf(), person).map(({ id, label, icon }) => ({
    label: t(label),
    icon,
    run: () => setSharing(id),
  }));
  const move = { label: t("projects.moveChat"), icon: Folder01Icon, run: () => setMoving(true) };
  const actions = [...shareActions, ...(canMove ? [move] : []), ...actionsFor(session)];
  const status = sessionStatusLabel(session);
  const hasPane = useStore(folderPane)?.sessionKey === session.key;
  useRequestedActions(Object.fromEntries(actions.map(({ label, run }) => [label, run])));

  return (
    <>
      <SessionTags tags={session.tags} />
      {project && !hasPane && (
        <Button
          variant="quiet"
          icon={Folder01Icon}
          title={t("projects.ofChat")}
          className="max-w-40 max-md:hidden"
          disabled={!canMove}
          onClick={move.run}
        >
          <span className="truncate">{project.name}</span>
        </Button>
      )}
      {session.worktreeId && <WorktreeButton id={session.worktreeId} isCompact />}
      {session.totalTokens > 0 && !hasPane && (
        <span className="shrink-0 font-mono text-muted text-xs max-xl:hidden">
          {formatUsage(session.totalTokens, session.costUsd, session.uncostedRuns)}
        </span>
      )}
      {session.supervised && (
        <span className="shrink-0 text-muted text-xs max-sm:hidden">{t("conductor.fields.supervised")}</span>
      )}
      <span className={clsx("flex", session.status === "idle" && "max-sm:hidden")}>
        <StatusBadge tone={status.tone}>
          <span className="max-sm:sr-only">
            {session.archived && session.status === "idle" ? t("history.kinds.archived") : status.text}
          </span>
        </StatusBadge>
      </span>
      <MenuButton label={t("sessions.actions")} actions={actions} className="max-sm:hidden" />
      <MenuButton label={t("sessions.actions")} actions={[...phoneActions, ...actions]} className="sm:hidden" />
      {dialog}
      {sharing === "people" && <ShareDialog sessionKey={session.key} onClose={close} />}
      {sharing === "link" && <LinkDialog sessionKey={session.key} onClose={close} />}
      {isMoving && <ChatProjectDialog session={session} onClose={() => setMoving(false)} />}
    </>
  );
}

export function ChatPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { inspectorOpen } = usePreferences();
  const focused = useStore(isFocusMode);
  const person = usePerson();
  const { sessionKey: key } = useParams({ from: "/chat/$sessionKey" });
  const { at, turn, agent, backend, project, worktree } = useSearch({ from: "/chat/$sessionKey" });
  const { data, error } = useQuery({ ...sessionQuery(key, at), enabled: key !== NEW_SESSION });
  const isGone = hasStatus(error, 404);
  const [isSearching, setSearching] = useState(false);
  const goneDetail = person.hasPeople ? "sharing.goneDetail" : "sessions.goneDetail";
  const session = isGone ? undefined : data;
  const open = (sessionKey: string, replace = false): void =>
    void navigate({ to: "/chat/$sessionKey", params: { sessionKey }, replace });
  const canInspect = session && at === undefined;
  const anyPane = useStore(folderPane);
  const pane = session && anyPane?.sessionKey === session.key ? anyPane : undefined;
  const [rewinding, setRewinding] = useState<string>();
  const opener = useMemo(
    () => ({ sessionKey: key, open: (path: string) => showInFolderPane({ sessionKey: key, tab: "files", path }) }),
    [key],
  );

  // The two panes take turns in one place.
  const toggleInspector = (): void => {
    setPreferences({ inspectorOpen: !!pane || !inspectorOpen });
    folderPane.set(undefined);
  };

  const folderActions = (session ? folderActionsOf(session, at, person) : []).map(({ id, label, icon }) => ({
    label: t(label),
    icon,
    run: () =>
      id === "rewind"
        ? setRewinding(key)
        : showInFolderPane({ sessionKey: key, tab: id, runId: undefined, extent: "chat" }),
  }));
  useRequestedActions(Object.fromEntries(folderActions.map(({ label, run }) => [label, run])));

  const [replaying, setReplaying] = useState<{ session: string; action: ReplayAction["id"] }>();
  const replayActions = session ? replayActionsOf(session, at, person) : [];
  useRequestedActions(
    Object.fromEntries(
      replayActions.map(({ id, label }) => [t(label), () => setReplaying({ session: key, action: id })]),
    ),
  );

  const closeOverlay = (): boolean => {
    if (pane) {
      folderPane.set(undefined);
      return true;
    }
    const isCovering = !!canInspect && inspectorOpen && !focused && !matchMedia("(min-width: 80rem)").matches;
    if (isCovering) toggleInspector();
    return isCovering;
  };

  // A replay's session takes no messages. Its page is the comparison, and "Chats" must not lead back there.
  const replay = session?.replayRunId;
  const remembered = replay || (isGone && at === undefined) ? "" : key;
  useEffect(() => saveLocal(LAST_SESSION, remembered), [remembered]);
  const latest = key === LATEST_SESSION && session?.key;

  useEffect(() => {
    if (latest) void navigate({ to: "/chat/$sessionKey", params: { sessionKey: latest }, replace: true });
  }, [latest, navigate]);

  useShortcut(SHORTCUTS.chat.search, () => setSearching(true));
  useShortcut(SHORTCUTS.chat.inspector, canInspect && toggleInspector);

  if (replay) return <Navigate replace to="/replays/$runId" params={{ runId: replay }} />;

  const fallbackTitle = key === NEW_SESSION ? t("sessions.new") : t("screens.chat");

  const phoneActions = [
    { label: t("search.title"), icon: Search01Icon, run: () => setSearching(true) },
    ...folderActions,
    ...(canInspect ? [{ label: t("inspector.title"), icon: SidebarRightIcon, run: toggleInspector }] : []),
  ];

  const actions = (
    <>
      {session && <SessionHeaderActions session={session} phoneActions={phoneActions} />}
      <IconButton
        icon={Search01Icon}
        label={t("search.title")}
        className={session && "max-sm:hidden"}
        onClick={() => setSearching(true)}
      />
      {session && (
        <IconButton
          icon={FileEditIcon}
          label={t("changes.pane.title")}
          className="max-sm:hidden"
          aria-pressed={!!pane}
          onClick={() => folderPane.set(pane ? undefined : { sessionKey: key, tab: "files" })}
        />
      )}
      {canInspect && (
        <IconButton
          icon={SidebarRightIcon}
          label={t("inspector.title")}
          className="max-sm:hidden"
          aria-pressed={inspectorOpen && !pane}
          onClick={toggleInspector}
        />
      )}
    </>
  );

  return (
    <>
      <div className={clsx("flex min-w-0 flex-1 flex-col", pane && (pane.isWide ? "invisible" : "max-lg:invisible"))}>
        <PageHeader title={session ? titleOf(session) : fallbackTitle} actions={actions} />
        {isGone ? (
          <EmptyState
            icon={BubbleChatIcon}
            title={t("sessions.gone")}
            description={t(at === undefined ? goneDetail : "time.noSession")}
            action={
              <MembersOnly>
                <NewChatButton />
              </MembersOnly>
            }
          />
        ) : (
          <FileOpenerContext value={opener}>
            {session && at === undefined && <SharingBar sessionKey={session.key} />}
            {session && at === undefined && <ForkBar session={session} />}
            {key === NEW_SESSION && (
              <MembersOnly>
                <NewChatPlace
                  place={{ project, worktree }}
                  onChange={(place) => navigate({ to: ".", search: { agent, backend, ...place }, replace: true })}
                />
              </MembersOnly>
            )}
            <ChatPane
              place={{ projectId: project, worktree }}
              initialSettings={{ agentId: agent, backendOverride: backend }}
              sessionKey={key}
              session={session}
              at={at}
              from={turn}
              open={open}
              onEscape={closeOverlay}
            />
          </FileOpenerContext>
        )}
      </div>
      {session && pane && <FolderPane session={session} state={pane} at={at} from={turn} />}
      {rewinding === key && <RewindLastTurn session={key} onClose={() => setRewinding(undefined)} />}
      {replaying && replaying.session === key && (
        <ReplayLastTurn {...replaying} onClose={() => setReplaying(undefined)} />
      )}
      {canInspect && inspectorOpen && !focused && !pane && <Inspector session={session} onClose={toggleInspector} />}
      {isSearching && <SearchDialog session={session?.key} onClose={() => setSearching(false)} />}
    </>
  );
}
