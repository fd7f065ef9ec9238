// A conversation with its composer, used by the chat screen and the side panel.

import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { AgentPicker } from "~/features/agents/AgentPicker";
import { agentsQuery } from "~/features/agents/queries";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { AcpSettingsPicker } from "~/features/backends/AcpSettingsPicker";
import { ConnectionNotice } from "~/features/backends/ConnectionNotice";
import { ModelPicker } from "~/features/backends/ModelPicker";
import { backendsQuery, DEFAULT_BACKEND } from "~/features/backends/queries";
import { Composer } from "~/features/chat/Composer";
import { ContextBar, useContextUse } from "~/features/chat/ContextBar";
import { ContextWarning } from "~/features/chat/ContextWarning";
import { Conversation, sessionToClear } from "~/features/chat/Conversation";
import { ModelHint } from "~/features/chat/ModelHint";
import { createdSessionKey, type SessionSettings } from "~/features/chat/outbox";
import { NEW_SESSION } from "~/features/chat/queries";
import { summarise, useChangeSession } from "~/features/sessions/actions";
import type { Session } from "~/features/sessions/queries";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useSlashCommands } from "./useSlashCommands";

interface Props {
  sessionKey: string;
  session: Session | undefined;
  at?: number;
  from?: number;
  /** What a new session starts with. */
  initialSettings?: SessionSettings;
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
  onEscape,
  open,
}: Props): ReactNode {
  const [newSettings, setNewSettings] = useState(initialSettings);
  const change = useChangeSession(key);
  const { backendOverride, agentId, workspace, mode, model = "" } = key === NEW_SESSION ? newSettings : (session ?? {});

  const changeSettings = (settings: SessionSettings): void => {
    if (key === NEW_SESSION) {
      setNewSettings({ ...newSettings, ...(settings.backendOverride && { mode: "" }), ...settings });
    } else change.mutate(settings);
  };

  const backend = useQuery(backendsQuery).data?.find(({ id }) => id === (backendOverride || DEFAULT_BACKEND));
  const agents = useQuery(agentsQuery()).data ?? [];
  const agent = agents.find(({ id }) => id === agentId);
  const defaultModel = agent?.model ?? backend?.defaultModel ?? "";
  const models = backend?.models ?? [];
  const chooseModel = (model: string) => changeSettings({ model });
  const context = useContextUse(key);

  const commands = [
    ...useSlashCommands({ session: key, model, models, chooseModel, open }),
    ...(backend?.commands ?? []).map(({ id, description }) => ({ name: id, description })),
  ];

  const isBusy = !!session && session.status !== "idle";

  const onSessionCreated = useEffectEvent(() => {
    if (key === NEW_SESSION) open(createdSessionKey.get() ?? NEW_SESSION, true);
  });

  useEffect(() => createdSessionKey.subscribe(onSessionCreated), []);
  useShortcut(SHORTCUTS.chat.clear, () => sessionToClear.set(key));

  return (
    <>
      <Conversation
        key={key}
        session={key}
        at={at}
        from={from}
        onLatest={() => open(key, true)}
        Approval={ApprovalCard}
      />
      {at === undefined && (
        <div className="mx-auto grid w-full max-w-chat grid-cols-1 gap-2 px-4 pb-4 max-sm:px-2 max-sm:pb-2">
          <ConnectionNotice backend={backend} />
          {context && !isBusy && <ContextWarning context={context} onSummarise={() => summarise(key, "")} />}
          <ModelHint session={key} current={model || defaultModel} offered={models} onChoose={chooseModel} />
          {backend?.kind === "acp" && (
            <AcpSettingsPicker
              backend={backend}
              workspace={workspace ?? ""}
              mode={mode ?? ""}
              onChange={changeSettings}
            />
          )}
          <Composer
            session={key}
            isBusy={isBusy}
            newSessionSettings={key === NEW_SESSION ? newSettings : undefined}
            commands={commands}
            onEscape={onEscape}
          >
            <AgentPicker
              agents={agents}
              chosen={agent}
              onChange={(next) => changeSettings({ agentId: next?.id ?? "", ...(next?.model && { model: "" }) })}
            />
            <ModelPicker
              backend={backendOverride ?? ""}
              model={model}
              defaultModel={defaultModel}
              onChange={changeSettings}
            />
            {context && <ContextBar context={context} className="w-24 shrink-0 px-1 max-sm:w-18" />}
          </Composer>
        </div>
      )}
    </>
  );
}
