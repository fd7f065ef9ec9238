// A session's transcript. It loads turns as the user scrolls, and follows a streaming reply.

import { ArrowDown02Icon } from "@hugeicons/core-free-icons";
import { type UseInfiniteQueryResult, useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { useStickToBottom } from "use-stick-to-bottom";
import { Button } from "~/components/ui/Button";
import { LoadMoreTrigger } from "~/components/ui/LoadMoreTrigger";
import { QueryState } from "~/components/ui/QueryState";
import { hasStatus } from "~/lib/api/client";
import { queryClient } from "~/lib/api/queries";
import { createStore, useStore } from "~/lib/store";
import { type OutgoingMessage, outbox } from "./outbox";
import { PendingMessage } from "./PendingMessage";
import { isTurnOpen, NEW_SESSION, type Turn, turnsQuery } from "./queries";
import { ScrollAnchor } from "./ScrollAnchor";
import { type ApprovalView, TurnView } from "./TurnView";

/** Set it to a session's key to clear that session's transcript on screen. The history is kept. */
export const sessionToClear = createStore("");

interface Props {
  session: string;
  at?: number;
  /** The position of a turn to open at, in place of the latest. */
  from?: number;
  /** Called to jump to the latest turn. It must unset `from`. */
  onLatest?: () => void;
  /** A call that the sandbox stopped can be run outside it, after an approval. */
  canLeaveSandbox?: boolean;
  Approval: ApprovalView;
}

function Welcome(): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="m-auto grid max-w-md gap-3 p-6 text-center">
      <p className="font-editorial text-4xl">{t("chat.welcome")}</p>
      <p className="text-balance text-muted">{t("chat.welcomeDetail")}</p>
    </div>
  );
}

interface TranscriptProps extends Props {
  query: UseInfiniteQueryResult<Turn[]>;
  pending: OutgoingMessage[];
}

function Transcript({
  session,
  at,
  from,
  onLatest,
  query,
  pending,
  canLeaveSandbox,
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
    if (from) scrollRef.current?.querySelector("[data-found]")?.scrollIntoView();
  }, [from, scrollRef]);

  const current = turns.find(isTurnOpen);
  const needsAnswer = !isPast && current?.run.status === "waiting_for_approval";

  const toRequest = current?.run.waitingFor === "question" ? "chat.toQuestion" : "chat.toApproval";

  const more = (label: string, load: () => unknown): ReactNode => (
    <LoadMoreTrigger scroller={scrollRef} onNear={!query.isFetching && !query.isError && load}>
      <Button variant="quiet" disabled={query.isFetching} onClick={load}>
        {label}
      </Button>
    </LoadMoreTrigger>
  );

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
        className="relative h-full overflow-y-auto -outline-offset-2"
      >
        <div ref={contentRef} className="mx-auto grid max-w-chat grid-cols-1 gap-6 px-4 py-6">
          {clearedThrough > 0 ? (
            <Button variant="quiet" className="justify-self-center" onClick={() => setClearedThrough(0)}>
              {t("chat.showCleared")}
            </Button>
          ) : (
            hasEarlier && more(t("chat.earlier"), () => query.fetchNextPage())
          )}
          <ScrollAnchor scroller={scrollRef} firstTurnId={turns[0]?.run.id}>
            {turns.map((turn) => (
              <TurnView
                key={turn.run.id}
                session={session}
                isPast={isPast}
                turn={turn}
                isLast={turn === turns.at(-1) && pending.length === 0 && !hasLater}
                isNext={turn === current}
                isFound={turn.run.position === from}
                canLeaveSandbox={!!canLeaveSandbox}
                Approval={Approval}
              />
            ))}
          </ScrollAnchor>
          {hasLater && more(t("chat.later"), loadLater)}
          {pending.map((message) => (
            <PendingMessage key={message.id} message={message} />
          ))}
        </div>
      </section>
      {(!isAtBottom || hasLater) && (
        <Button
          variant={needsAnswer ? "primary" : "plain"}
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

export function Conversation(props: Props): ReactNode {
  const { t } = useTranslation();
  const { session, at, from } = props;
  const query = useInfiniteQuery(turnsQuery(session, at, from));
  const queued = useStore(outbox).filter((message) => message.session === session && at === undefined);
  if (at !== undefined && hasStatus(query.error, 404)) {
    return <p className="m-auto p-4 text-muted">{t("time.noSession")}</p>;
  }
  const show = (turns: Turn[]): ReactNode => {
    const pending = queued.filter((message) => !turns.some((turn) => turn.run.id === message.runId));
    if (turns.length + pending.length > 0 || query.hasNextPage) {
      return <Transcript key={from} {...props} query={query} pending={pending} />;
    }
    return at === undefined ? <Welcome /> : <p className="m-auto text-muted">{t("time.nothingYet")}</p>;
  };
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      {session === NEW_SESSION ? show([]) : <QueryState query={query}>{show}</QueryState>}
    </div>
  );
}
