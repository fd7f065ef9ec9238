// A conversation with its composer, used by the chat screen and the side panel.

import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { undoReport } from "~/components/domain/changes/undoReport";
import { AgentPicker } from "~/features/agents/AgentPicker";
import { agentsQuery } from "~/features/agents/queries";
import { RoomBar } from "~/features/agents/RoomBar";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { AcpSettingsPicker } from "~/features/backends/AcpSettingsPicker";
import { ConnectionNotice } from "~/features/backends/ConnectionNotice";
import { ModelPicker } from "~/features/backends/ModelPicker";
import { backendsQuery, DEFAULT_BACKEND } from "~/features/backends/queries";
import { AcceptPlan } from "~/features/chat/AcceptPlan";
import { Composer } from "~/features/chat/Composer";
import { ContextBar, useContextUse } from "~/features/chat/ContextBar";
import { ContextWarning } from "~/features/chat/ContextWarning";
import { Conversation } from "~/features/chat/Conversation";
import { appendToComposer } from "~/features/chat/drafts";
import { ModelHint } from "~/features/chat/ModelHint";
import { createdSessionKey, type SessionSettings } from "~/features/chat/outbox";
import { NEW_SESSION } from "~/features/chat/queries";
import { sessionToClear } from "~/features/chat/sessionToClear";
import type { TurnControls } from "~/features/chat/transcriptContext";
import { ConfinementNotice } from "~/features/modes/ConfinementNotice";
import { ModePicker } from "~/features/modes/ModePicker";
import { TurnRating } from "~/features/replays/TurnRating";
import { summarise, useChangeSession } from "~/features/sessions/actions";
import { type Session, sessionQuery } from "~/features/sessions/queries";
import { ReadMarker } from "~/features/sessions/ReadMarker";
import { ReadOnlyNotice } from "~/features/sharing/ReadOnlyNotice";
import { DictateButton } from "~/features/voice/DictateButton";
import { DictationStatus } from "~/features/voice/DictationStatus";
import { ReadAloudButton } from "~/features/voice/ReadAloudButton";
import { ReadingStatus } from "~/features/voice/ReadingStatus";
import { reading, stopReading } from "~/features/voice/reading";
import { useDictation } from "~/features/voice/useDictation";
import { queryClient, refresh } from "~/lib/api/queries";
import { translatedRole } from "~/lib/builtInTranslations";
import { lazyComponent } from "~/lib/lazyComponent";
import { asMode, confinementOn } from "~/lib/modes";
import { usePerson } from "~/lib/people";
import { useProject } from "~/lib/projects";
import { useAllowedModes } from "~/lib/rights";
import { rightsIn } from "~/lib/sharing";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useStore } from "~/lib/store";
import { useSlashCommands } from "./useSlashCommands";
import { useSnippetCommands } from "./useSnippetCommands";

const SnippetDialog = lazyComponent(async () => (await import("~/features/snippets/SnippetDialog")).SnippetDialog);

const RoomDialog = lazyComponent(async () => (await import("~/features/agents/RoomDialog")).RoomDialog);

const UndoReportDialog = lazyComponent(
  async () => (await import("~/features/changes/UndoReportDialog")).UndoReportDialog,
);

const TURN_CONTROLS: TurnControls = {
  RetryMenu: lazyComponent(async () => (await import("~/features/backends/RetryModelMenu")).RetryModelMenu),
  ReadAloud: ReadAloudButton,
  Rating: TurnRating,
  ReplayDialog: lazyComponent(async () => (await import("~/pages/replays/TurnReplayDialog")).TurnReplayDialog),
  SaveAsTestDialog: lazyComponent(async () => (await import("~/features/replays/SaveAsTestDialog")).SaveAsTestDialog),
};

interface Props {
  sessionKey: string;
  session: Session | undefined;
  at?: number;
  from?: number;
  /** What a new session starts with. */
  initialSettings?: SessionSettings;
  /** Where a new session will work. */
  place?: Pick<SessionSettings, "projectId" | "worktree">;
  onEscape: () => boolean;
  /** Opens a session at its latest turn. */
  open: (sessionKey: string, replace?: boolean) => void;
}

export function ChatPane({
  sessionKey: key,
  session,
  at,
  from,
  initialSettings = {},
  place,
  onEscape,
  open,
}: Props): ReactNode {
  const [newSettings, setNewSettings] = useState(initialSettings);
  const project = useProject(key === NEW_SESSION ? place?.projectId : undefined);
  const chat = session?.chatKey ?? key;
  const [snippetText, setSnippetText] = useState<string>();
  const dictation = useDictation((text) => appendToComposer(chat, text));
  const change = useChangeSession(key);
  const {
    backendOverride,
    agentId,
    roomAgentIds = [],
    workspace,
    agentMode,
    model = "",
  } = key === NEW_SESSION ? newSettings : (session ?? {});

  const changeSettings = (settings: SessionSettings): void => {
    if (key === NEW_SESSION) {
      setNewSettings({ ...newSettings, ...(settings.backendOverride && { agentMode: "" }), ...settings });
    } else change.mutate(settings);
  };

  const backendId = backendOverride || DEFAULT_BACKEND;
  const backend = useQuery(backendsQuery).data?.find(({ id }) => id === backendId);
  const agents = useQuery(agentsQuery()).data ?? [];
  const members = roomAgentIds.flatMap((member) => agents.filter(({ id }) => id === member));
  const isRoom = members.length > 0;
  const agent = isRoom ? undefined : agents.find(({ id }) => id === (agentId ?? project?.agentId));
  const [isChoosingRoom, setChoosingRoom] = useState(false);
  const chooseRoom = (): void => setChoosingRoom(true);
  const projectModel = backendId === DEFAULT_BACKEND && !(agentId && agent?.model) ? project?.model : undefined;
  const defaultModel = projectModel ?? agent?.model ?? backend?.defaultModel ?? "";
  const models = backend?.models ?? [];
  const chooseModel = (model: string) => changeSettings({ model });
  const context = useContextUse(key);
  const report = useStore(undoReport);

  const commands = [
    ...useSlashCommands({ session: key, chat, backend: backendId, model, models, chooseModel, open }),
    ...(backend?.commands ?? []).map(({ id, description }) => ({ name: id, description })),
  ];

  const snippets = useSnippetCommands(chat, commands);

  const isBusy = !!session && session.status !== "idle";

  const showVersion = async (version: string): Promise<void> => {
    const { chatKey } = await queryClient.fetchQuery(sessionQuery(version, at));
    // The work of a crew, mission, card or job is redone in a separate chat, which Back must leave again.
    open(version, chatKey === chat);
  };

  const endVoiceOr = (otherwise: () => boolean) => (): boolean => {
    if (dictation.state.phase === "listening") dictation.state.stop();
    else if (reading.get()) stopReading();
    else return otherwise();
    return true;
  };

  const person = usePerson();
  const { canTakePart, canManage } = rightsIn(session?.access ?? "manage", person);
  const canWrite = at === undefined && canTakePart;
  const allowedModes = useAllowedModes(project?.id ?? session?.projectId);
  const modes = backend?.enforceableModes.filter((mode) => allowedModes.includes(mode)) ?? [];
  const chosenMode = key === NEW_SESSION ? asMode(newSettings.mode) : (session?.chosenMode ?? null);
  const askedMode = chosenMode ?? agent?.mode ?? project?.mode;
  const newMode = askedMode && !allowedModes.includes(askedMode) ? allowedModes.at(-1) : askedMode;
  const confinement = key === NEW_SESSION ? backend && confinementOn(backend, newMode) : session?.confinement;

  // No event is recorded when a gateway comes back or loads the plugin, but it changes what holds for the session.
  const enforcement = backend && [backend.confinement, ...backend.enforceableModes].join();
  useEffect(() => {
    if (enforcement && key !== NEW_SESSION) void refresh(sessionQuery(key).queryKey);
  }, [enforcement, key]);

  const onSessionCreated = useEffectEvent(() => {
    if (key !== NEW_SESSION) return;
    open(createdSessionKey.get() ?? NEW_SESSION, true);
    // Full access for one chat, or its room, must not pass to the next unnoticed.
    setNewSettings({ ...newSettings, mode: undefined, roomAgentIds: undefined });
  });

  useEffect(() => createdSessionKey.subscribe(onSessionCreated), []);
  useShortcut(SHORTCUTS.chat.clear, () => sessionToClear.set(key));

  return (
    <>
      <Conversation
        key={chat}
        session={key}
        at={at}
        from={from}
        onLatest={() => open(key, true)}
        canLeaveSandbox={backend?.capabilities.gate && (confinement === "workspace" || confinement === "ask")}
        canRunOutside={
          canWrite &&
          person.isAdmin &&
          !!backend &&
          backend.kind !== "server" &&
          (confinement === "plan" || confinement === "workspace")
        }
        composer={canWrite ? chat : undefined}
        controls={TURN_CONTROLS}
        onVersion={showVersion}
        end={session && at === undefined && canManage && <ReadMarker session={session} />}
        backend={backend}
        Approval={ApprovalCard}
      />
      {at === undefined && !canTakePart && <ReadOnlyNotice session={session} />}
      {canWrite && (
        <div className="mx-auto grid w-full max-w-chat grid-cols-1 gap-2 px-4 pb-4 max-sm:px-2 max-sm:pb-2">
          <ConnectionNotice backend={backend} confinement={confinement} />
          {backend && confinement && <ConfinementNotice backend={backend} confinement={confinement} />}
          {canManage && session?.confinement === "plan" && !isBusy && <AcceptPlan session={key} modes={modes} />}
          {context && !isBusy && <ContextWarning context={context} onSummarise={() => summarise(key, "")} />}
          <ModelHint session={chat} current={model || defaultModel} offered={models} onChoose={chooseModel} />
          {canManage && backend?.kind === "acp" && (
            <AcpSettingsPicker
              backend={backend}
              workspace={workspace ?? ""}
              agentMode={agentMode ?? ""}
              onChange={changeSettings}
            />
          )}
          <ReadingStatus />
          <DictationStatus dictation={dictation} linksToSettings />
          {isRoom && (
            <RoomBar
              members={members}
              onMention={(text) => appendToComposer(chat, text, " ")}
              onChange={canManage ? chooseRoom : undefined}
            />
          )}
          <Composer
            session={key}
            chat={chat}
            dictateButton={<DictateButton dictation={dictation} />}
            onSaveSnippet={setSnippetText}
            backend={backendId}
            isBusy={isBusy}
            newSessionSettings={key === NEW_SESSION ? { ...newSettings, ...place } : undefined}
            commands={[...commands, ...snippets.commands]}
            mentionable={members.map((member) => ({ name: member.name, hint: translatedRole(member) }))}
            onEscape={endVoiceOr(onEscape)}
            meter={context && <ContextBar context={context} className="@md:w-24 shrink-0 px-1" />}
          >
            {canManage && !isRoom && (
              <AgentPicker
                agents={agents}
                chosen={agent}
                onRoom={chooseRoom}
                onChange={(next) => changeSettings({ agentId: next?.id ?? "", ...(next?.model && { model: "" }) })}
              />
            )}
            {canManage && backend && confinement && (
              <ModePicker
                backend={{ ...backend, enforceableModes: modes }}
                confinement={confinement}
                chosen={chosenMode}
                onChange={(mode) => changeSettings({ mode: mode ?? "" })}
              />
            )}
            <ModelPicker
              backend={backendOverride ?? ""}
              model={model}
              defaultModel={defaultModel}
              onChange={changeSettings}
            />
          </Composer>
          {snippets.dialog}
          {isChoosingRoom && (
            <RoomDialog
              agents={agents}
              members={members}
              onChange={(roomAgentIds) => changeSettings({ roomAgentIds })}
              onClose={() => setChoosingRoom(false)}
            />
          )}
          {report && <UndoReportDialog report={report} />}
          {snippetText !== undefined && (
            <SnippetDialog message={{ chat, text: snippetText }} onClose={() => setSnippetText(undefined)} />
          )}
        </div>
      )}
    </>
  );
}
