import { CatchBoundary } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense } from "react";
import { useTranslation } from "react-i18next";
import { MAX_PARSED_LENGTH, Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Disclosure } from "~/components/ui/Disclosure";
import type { Schemas } from "~/lib/api/client";
import { usePreferences } from "~/lib/preferences";
import type { Turn } from "./queries";
import { isResearch } from "./sources";
import { useLiveReply } from "./useLiveReply";

const ResearchCard = lazy(() => import("./ResearchCard"));

/** One of the agent's messages, without its tool calls. */
export function AssistantMessage({
  turn,
  reply,
  frozen,
}: {
  turn: Turn;
  reply: Schemas["Reply"];
  frozen: boolean;
}): ReactNode {
  const { t } = useTranslation();
  const { showReasoningBlocks } = usePreferences();
  const { text, reasoning } = useLiveReply(turn.run.id, reply, frozen);
  const isAnswer = turn.run.status === "completed" && reply === turn.replies.at(-1) && text.length < MAX_PARSED_LENGTH;
  const research = isAnswer ? turn.replies.flatMap(({ tools }) => tools.filter(isResearch)) : [];
  const plain = text && <Markdown text={text} streaming={!reply.complete} />;

  return (
    <SessionContext value={turn.run.sessionKey}>
      {reasoning && showReasoningBlocks && (
        <Disclosure summary={t(reply.complete || text ? "chat.reasoning" : "chat.thinking")} className="-mx-2">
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
