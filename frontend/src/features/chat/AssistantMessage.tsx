import { CatchBoundary } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense, use } from "react";
import { useTranslation } from "react-i18next";
import { CodeActionContext, MAX_PARSED_LENGTH, Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Disclosure } from "~/components/ui/Disclosure";
import type { Schemas } from "~/lib/api/client";
import { usePreferences } from "~/lib/preferences";
import type { Turn } from "./queries";
import { RunCommandOutside } from "./RunCommandOutside";
import { isResearch } from "./sources";
import { TranscriptContext } from "./transcriptContext";
import { useLiveReply } from "./useLiveReply";

const ResearchCard = lazy(() => import("./ResearchCard"));

interface Props {
  session: string;
  turn: Turn;
  reply: Schemas["Reply"];
  frozen: boolean;
  /** The turn's steps are folded, and finished reasoning with them. */
  isFolded?: boolean;
  /** It was said on the way to the answer. */
  isAside?: boolean;
}

/** One of the agent's messages, without its tool calls. */
export function AssistantMessage({ session, turn, reply, frozen, isFolded, isAside }: Props): ReactNode {
  const { t } = useTranslation();
  const { showReasoningBlocks } = usePreferences();
  const { text, reasoning } = useLiveReply(turn.run.id, reply, frozen);
  const isAnswer = turn.run.status === "completed" && reply === turn.replies.at(-1) && text.length < MAX_PARSED_LENGTH;
  const research = isAnswer ? turn.replies.flatMap(({ tools }) => tools.filter(isResearch)) : [];
  const { canRunOutside } = use(TranscriptContext);
  const offerToRun = (code: string, language: string): ReactNode =>
    ["sh", "bash"].includes(language) && code.trim() && <RunCommandOutside session={session} command={code} />;
  const plain = text.trim() && !(isFolded && isAside) && (
    <div className={isAside ? "px-2 py-1 text-muted" : "py-1.5"}>
      <CodeActionContext value={canRunOutside && reply.complete ? offerToRun : undefined}>
        <Markdown text={text} streaming={!reply.complete} />
      </CodeActionContext>
    </div>
  );

  return (
    <SessionContext value={turn.run.sessionKey}>
      {reasoning && showReasoningBlocks && !(isFolded && reply.complete) && (
        <Disclosure
          summary={<span className="text-xs">{t(reply.complete || text ? "chat.reasoning" : "chat.thinking")}</span>}
        >
          <p className="wrap-anywhere whitespace-pre-wrap text-muted">{reasoning}</p>
        </Disclosure>
      )}
      {research.length === 0 ? (
        plain
      ) : (
        <CatchBoundary getResetKey={() => text} errorComponent={() => plain}>
          <Suspense fallback={plain}>
            <ResearchCard text={text} tools={research} />
          </Suspense>
        </CatchBoundary>
      )}
    </SessionContext>
  );
}
