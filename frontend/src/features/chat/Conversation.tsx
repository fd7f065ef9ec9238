// A chat in each of its states: loading, failed, empty or with turns.

import { useInfiniteQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import { hasStatus, type Schemas } from "~/lib/api/client";
import { lazyComponent } from "~/lib/lazyComponent";
import { useChatRights } from "~/lib/sharing";
import { useStore } from "~/lib/store";
import { outbox } from "./outbox";
import { NEW_SESSION, type Turn, turnsQuery } from "./queries";
import type { ApprovalView } from "./TurnView";
import { TranscriptContext, type TurnControls } from "./transcriptContext";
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
  /** The agent is a confined program, for which Studio can run a command outside the sandbox. */
  canRunOutside?: boolean;
  /** The chat of the message box beside it, which quotations and suggestions go into. */
  composer?: string;
  controls?: TurnControls;
  /** Shows another version of the chat in place of this one. */
  onVersion?: (sessionKey: string) => unknown;
  /** Rendered after the latest turn. */
  end?: ReactNode;
  /** The backend that an empty chat suggests things for. */
  backend?: Schemas["Backend"];
  Approval: ApprovalView;
}

export function Conversation(props: ConversationProps): ReactNode {
  const { t } = useTranslation();
  const { session, at, from, composer, controls, canRunOutside, backend, end } = props;
  const isBackendDown = at === undefined && backend?.status === "unavailable";
  // A new function on each render would make every turn render again.
  const showVersion = useRef(props.onVersion);
  showVersion.current = props.onVersion;
  const hasVersions = !!props.onVersion;
  const { canTakePart, canManage } = useChatRights(session === NEW_SESSION ? undefined : session);
  const context = useMemo(() => {
    const onVersion = hasVersions ? (key: string) => showVersion.current?.(key) : undefined;
    return {
      at,
      composer,
      controls,
      canRunOutside,
      isBackendDown,
      onVersion,
      isReadOnly: !canTakePart,
      isOfAnother: !canManage,
    };
  }, [at, composer, controls, canRunOutside, isBackendDown, hasVersions, canTakePart, canManage]);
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
    if (at === undefined && !composer && !canTakePart) return null;
    return at === undefined ? (
      <>
        <Welcome session={composer ?? session} backend={backend} />
        {end}
      </>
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
