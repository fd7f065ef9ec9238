// A chat in each of its states: loading, failed, empty or with turns.

import { useInfiniteQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { type ReactNode, useEffect, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import { hasStatus, type Schemas } from "~/lib/api/client";
import { lazyComponent } from "~/lib/lazyComponent";
import { useStore } from "~/lib/store";
import { outbox } from "./outbox";
import { NEW_SESSION, type Turn, turnsQuery } from "./queries";
import type { ApprovalView } from "./TurnView";
import { TranscriptContext } from "./transcriptContext";
import { Welcome } from "./Welcome";
// It collects streamed text from the moment it loads, which must be before the turns are fetched.
import "./useLiveReply";

const loadTranscript = async () => (await import("./Transcript")).Transcript;
const Transcript = lazyComponent(loadTranscript);

export interface ConversationProps {
  session: string;
  at?: number;
  /** The position of a turn to open at, in place of the latest. */
  from?: number;
  /** Called to jump to the latest turn. It must unset `from`. */
  onLatest?: () => void;
  /** A call that the sandbox stopped can be run outside it, after an approval. */
  canLeaveSandbox?: boolean;
  /** A message box is beside it, which quotations and suggestions go into. */
  hasComposer?: boolean;
  /** The backend that an empty chat suggests things for. */
  backend?: Schemas["Backend"];
  Approval: ApprovalView;
}

export function Conversation(props: ConversationProps): ReactNode {
  const { t } = useTranslation();
  const { session, at, from, hasComposer, backend } = props;
  const context = useMemo(() => ({ at, hasComposer }), [at, hasComposer]);
  const step = useLocation({ select: ({ hash }) => from && hash });
  const query = useInfiniteQuery(turnsQuery(session, at, from));
  const queued = useStore(outbox).filter((message) => message.session === session && at === undefined);
  // The code is fetched beside the turns, and not after them.
  useEffect(() => void loadTranscript().catch(console.warn), []);
  if (at !== undefined && hasStatus(query.error, 404)) {
    return <p className="m-auto p-4 text-muted">{t("time.noSession")}</p>;
  }
  const show = (turns: Turn[]): ReactNode => {
    const pending = queued.filter((message) => !turns.some((turn) => turn.run.id === message.runId));
    if (turns.length + pending.length > 0 || query.hasNextPage) {
      return (
        <TranscriptContext value={context}>
          <Transcript key={`${from}#${step}`} {...props} query={query} pending={pending} />
        </TranscriptContext>
      );
    }
    return at === undefined ? (
      <Welcome session={session} backend={backend} />
    ) : (
      <p className="m-auto text-muted">{t("time.nothingYet")}</p>
    );
  };
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      {session === NEW_SESSION ? show([]) : <QueryState query={query}>{show}</QueryState>}
    </div>
  );
}
