// A conversation with its composer: the heart of the chat screen, and all of the side panel.

import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { AgentPicker } from "~/features/agents/AgentPicker";
import { agentsQuery } from "~/features/agents/queries";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { Composer } from "~/features/chat/Composer";
import { ContextBar, ContextWarning, useContextUse } from "~/features/chat/ContextBar";
import { Conversation, clearing } from "~/features/chat/Conversation";
import { ModelHint } from "~/features/chat/ModelHint";
import { begun, type Choice } from "~/features/chat/outbox";
import { NEW } from "~/features/chat/queries";
import { ConnectionNotice } from "~/features/connection/ConnectionNotice";
import { ModelPicker } from "~/features/connection/ModelPicker";
import { backendsQuery, DEFAULT_BACKEND } from "~/features/connection/queries";
import { WorkplacePicker } from "~/features/connection/WorkplacePicker";
import { type Session, summarise, useChangeSession } from "~/features/sessions/queries";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useSlashCommands } from "./useSlashCommands";

interface Props {
  sessionKey: string;
  session: Session | undefined;
  at?: number;
  from?: number;
  /** What a new session starts with. */
  first?: Choice;
  onEscape: () => boolean;
  /** Goes to the end of a session. */
  open: (sessionKey: string, replace?: boolean) => void;
}

export function ChatPane({ sessionKey: key, session, at, from, first = {}, onEscape, open }: Props): ReactNode {
  const [[firstChoice, setFirstChoice], change] = [useState(first), useChangeSession(key)];
  const { backendOverride, agentId, workspace, mode, model = "" } = key === NEW ? firstChoice : (session ?? {});
  const choose = (choice: Choice): void =>
    key === NEW
      ? setFirstChoice({ ...firstChoice, ...(choice.backendOverride && { mode: "" }), ...choice })
      : change.mutate(choice);
  const backend = useQuery(backendsQuery).data?.find(({ id }) => id === (backendOverride || DEFAULT_BACKEND));
  const agents = useQuery(agentsQuery()).data ?? [];
  const agent = agents.find(({ id }) => id === agentId);
  const defaultModel = agent?.model ?? backend?.defaultModel ?? "";
  const [models, chooseModel, context] = [
    backend?.models ?? [],
    (model: string) => choose({ model }),
    useContextUse(key),
  ];
  const commands = [
    ...useSlashCommands({ session: key, model, models, chooseModel, open }),
    ...(backend?.commands ?? []).map(({ id, description }) => ({ name: id, about: description })),
  ];
  const isBusy = !!session && session.status !== "idle";

  const onBegun = useEffectEvent(() => key === NEW && open(begun.get() ?? NEW, true));
  useEffect(() => begun.subscribe(onBegun), []);
  useShortcut(SHORTCUTS.chat.clear, () => clearing.set(key));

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
            <WorkplacePicker backend={backend} workspace={workspace ?? ""} mode={mode ?? ""} onChange={choose} />
          )}
          <Composer
            session={key}
            isBusy={isBusy}
            choice={key === NEW ? firstChoice : undefined}
            commands={commands}
            onEscape={onEscape}
          >
            <AgentPicker
              agents={agents}
              chosen={agent}
              onChange={(next) => choose({ agentId: next?.id ?? "", ...(next?.model && { model: "" }) })}
            />
            <ModelPicker backend={backendOverride ?? ""} model={model} defaultModel={defaultModel} onChange={choose} />
            {context && <ContextBar context={context} className="w-24 shrink-0 px-1 max-sm:w-18" />}
          </Composer>
        </div>
      )}
    </>
  );
}
