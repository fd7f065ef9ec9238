// A chat's turns. It loads more as the user scrolls, and follows a streaming reply.

import { ArrowDown02Icon } from "@hugeicons/core-free-icons";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { type MouseEvent, type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { useStickToBottom } from "use-stick-to-bottom";
import { Button } from "~/components/ui/Button";
import { LoadMoreTrigger } from "~/components/ui/LoadMoreTrigger";
import { queryClient } from "~/lib/api/queries";
import type { ConversationProps } from "./Conversation";
import type { OutgoingMessage } from "./outbox";
import { PendingMessage } from "./PendingMessage";
import { QuoteSelection } from "./QuoteSelection";
import { isTurnAtWork, isTurnOpen, type Turn, turnsQuery } from "./queries";
import { ScrollAnchor } from "./ScrollAnchor";
import { sessionToClear } from "./sessionToClear";
import { TitleLine } from "./TitleLine";
import { TurnView } from "./TurnView";
import { restorePlace } from "./versionPlace";

interface TranscriptProps extends ConversationProps {
  query: UseInfiniteQueryResult<Turn[]>;
  pending: OutgoingMessage[];
}

export function Transcript({
  session,
  at,
  from,
  onLatest,
  query,
  pending,
  canLeaveSandbox,
  composer,
  end,
  Approval,
}: TranscriptProps): ReactNode {
  const { t } = useTranslation();
  const isPast = at !== undefined;

  const { scrollRef, contentRef, isAtBottom, scrollToBottom, stopScroll } = useStickToBottom({
    initial: !from && "instant",
    resize: "instant",
  });

  const [clearedThrough, setClearedThrough] = useState(0);
  const { data: loaded = [], hasNextPage: hasEarlier, hasPreviousPage: hasLater } = query;
  const turns = loaded.filter((turn) => turn.run.position > clearedThrough || isTurnOpen(turn));

  const toLatest = (): void => {
    if (from) onLatest?.();
    else if (hasLater) void queryClient.resetQueries({ queryKey: turnsQuery(session, at).queryKey });
    else void scrollToBottom("instant");
  };

  const latestSent = pending.at(-1)?.id;
  const onSent = useEffectEvent(toLatest);

  useEffect(() => {
    if (latestSent) onSent();
  }, [latestSent]);

  const clear = useEffectEvent(() => {
    if (sessionToClear.get() !== session) return;
    const lastEnded = loaded.findLast((turn) => !isTurnOpen(turn));
    setClearedThrough(lastEnded?.run.position ?? 0);
  });

  useEffect(() => sessionToClear.subscribe(clear), []);

  useLayoutEffect(() => {
    const find = (selector: string) => scrollRef.current?.querySelector(selector);
    if (from) (find("[data-linked-step]") ?? find("[data-found]"))?.scrollIntoView();
  }, [from, scrollRef]);

  const keepPlace = useEffectEvent((version: string) => {
    const reached =
      scrollRef.current && contentRef.current && restorePlace(version, scrollRef.current, contentRef.current);
    if (reached === "switched") stopScroll();
    if (reached === "redone") void scrollToBottom("instant");
  });

  useLayoutEffect(() => keepPlace(session), [session]);

  const current = turns.find(isTurnAtWork);
  const ownTurns = turns.filter(({ run }) => !run.writesTitle);
  const needsAnswer = !isPast && current?.run.status === "waiting_for_approval";

  const toRequest = current?.run.waitingFor === "question" ? "chat.toQuestion" : "chat.toApproval";

  const more = (label: string, load: () => unknown): ReactNode => (
    <LoadMoreTrigger scroller={scrollRef} onNear={!query.isFetching && !query.isError && load}>
      <Button variant="quiet" disabled={query.isFetching} onClick={load}>
        {label}
      </Button>
    </LoadMoreTrigger>
  );

  // Otherwise the view would stay at the bottom, and what was clicked would move up and away.
  const holdPlaceOnUnfold = ({ target }: MouseEvent): void => {
    const opener = "details:not([open]) > summary, [aria-expanded=false]:not([aria-haspopup])";
    if (target instanceof Element && target.closest(opener)) stopScroll();
  };

  const loadLater = (): void => {
    stopScroll();
    void query.fetchPreviousPage();
  };

  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={scrollRef}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        aria-label={t("chat.transcript")}
        onClickCapture={holdPlaceOnUnfold}
        className="relative h-full overflow-y-auto -outline-offset-2"
      >
        <div ref={contentRef}>
          <div className="mx-auto grid max-w-chat grid-cols-1 gap-6 px-4 py-6">
            {clearedThrough > 0 ? (
              <Button variant="quiet" className="justify-self-center" onClick={() => setClearedThrough(0)}>
                {t("chat.showCleared")}
              </Button>
            ) : (
              hasEarlier && more(t("chat.earlier"), () => query.fetchNextPage())
            )}
            <ScrollAnchor scroller={scrollRef} firstTurnId={turns[0]?.run.id}>
              {turns.map((turn) =>
                turn.run.writesTitle ? (
                  <TitleLine key={turn.run.id} run={turn.run} />
                ) : (
                  <TurnView
                    after={ownTurns[ownTurns.indexOf(turn) - 1]?.run.id ?? ""}
                    key={turn.run.id}
                    session={session}
                    isPast={isPast}
                    turn={turn}
                    isLast={turn === ownTurns.at(-1) && pending.length === 0 && !hasLater}
                    isNext={turn === current}
                    isFound={turn.run.position === from}
                    canLeaveSandbox={!!canLeaveSandbox}
                    Approval={Approval}
                  />
                ),
              )}
            </ScrollAnchor>
            {hasLater && more(t("chat.later"), loadLater)}
            {pending.map((message) => (
              <PendingMessage key={message.id} message={message} />
            ))}
          </div>
          {!hasLater && end}
        </div>
      </section>
      {composer && <QuoteSelection session={composer} scroller={scrollRef} />}
      {(!isAtBottom || hasLater) && (
        <Button
          variant={needsAnswer ? "attention" : "plain"}
          icon={ArrowDown02Icon}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-2"
          onClick={toLatest}
        >
          {t(needsAnswer ? toRequest : "chat.toLatest")}
        </Button>
      )}
    </div>
  );
}
