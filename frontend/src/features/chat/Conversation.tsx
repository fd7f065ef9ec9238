import { ArrowDown02Icon } from "@hugeicons/core-free-icons";
import { type UseInfiniteQueryResult, useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { useStickToBottom } from "use-stick-to-bottom";
import { Button } from "~/components/Button";
import { Loaded } from "~/components/Loaded";
import { NearEdge } from "~/components/NearEdge";
import { hasStatus } from "~/lib/api";
import { queryClient } from "~/lib/queries";
import { createStore, useStore } from "~/lib/store";
import { KeepPlace } from "./KeepPlace";
import { type Outgoing, outbox } from "./outbox";
import { isOpen, NEW, type Turn, turnsQuery } from "./queries";
import { type ApprovalView, TurnView } from "./TurnView";
import { Unsent } from "./Unsent";

/** Setting it to a session clears that session's display. Its history is kept. */
export const clearing = createStore("");

interface Props {
  session: string;
  at?: number;
  /** The position of a turn to open at, in place of the latest. */
  from?: number;
  /** Must drop `from`. */
  onLatest?: () => void;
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
  unsent: Outgoing[];
}

function Transcript({ session, at, from, onLatest, query, unsent, Approval }: TranscriptProps): ReactNode {
  const [{ t }, isPast] = [useTranslation(), at !== undefined];
  const { scrollRef, contentRef, isAtBottom, scrollToBottom, stopScroll } = useStickToBottom({
    initial: !from && "instant",
    resize: "instant",
  });
  const [clearedThrough, setClearedThrough] = useState(0);
  const { data: loaded = [], hasNextPage: hasEarlier, hasPreviousPage: hasLater } = query;
  const turns = loaded.filter((turn) => turn.run.position > clearedThrough || isOpen(turn));

  const toLatest = (): void => {
    if (from) onLatest?.();
    else if (hasLater) void queryClient.resetQueries({ queryKey: turnsQuery(session, at).queryKey });
    else void scrollToBottom("instant");
  };
  const latestSent = unsent.at(-1)?.id;
  const onSent = useEffectEvent(toLatest);
  useEffect(() => {
    if (latestSent) onSent();
  }, [latestSent]);
  const clear = useEffectEvent(
    () => clearing.get() === session && setClearedThrough(loaded.findLast((turn) => !isOpen(turn))?.run.position ?? 0),
  );
  useEffect(() => clearing.subscribe(clear), []);
  useLayoutEffect(() => {
    if (from) scrollRef.current?.querySelector("[data-found]")?.scrollIntoView();
  }, [from, scrollRef]);

  const current = turns.find(isOpen);
  const needsAnswer = !isPast && current?.run.status === "waiting_for_approval";
  const more = (label: string, load: () => unknown): ReactNode => (
    <NearEdge scroller={scrollRef} onNear={!query.isFetching && !query.isError && load}>
      <Button look="quiet" disabled={query.isFetching} onClick={load}>
        {label}
      </Button>
    </NearEdge>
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
            <Button look="quiet" className="justify-self-center" onClick={() => setClearedThrough(0)}>
              {t("chat.showCleared")}
            </Button>
          ) : (
            hasEarlier && more(t("chat.earlier"), () => query.fetchNextPage())
          )}
          <KeepPlace scroller={scrollRef} first={turns[0]?.run.id}>
            {turns.map((turn) => (
              <TurnView
                key={turn.run.id}
                session={session}
                isPast={isPast}
                turn={turn}
                isLast={turn === turns.at(-1) && unsent.length === 0 && !hasLater}
                isNext={turn === current}
                isFound={turn.run.position === from}
                Approval={Approval}
              />
            ))}
          </KeepPlace>
          {hasLater && more(t("chat.later"), loadLater)}
          {unsent.map((message) => (
            <Unsent key={message.id} message={message} />
          ))}
        </div>
      </section>
      {(!isAtBottom || hasLater) && (
        <Button
          look={needsAnswer ? "primary" : "plain"}
          icon={ArrowDown02Icon}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-2"
          onClick={toLatest}
        >
          {needsAnswer ? t("chat.toApproval") : t("chat.toLatest")}
        </Button>
      )}
    </div>
  );
}

export function Conversation(props: Props): ReactNode {
  const [{ t }, { session, at, from }] = [useTranslation(), props];
  const query = useInfiniteQuery(turnsQuery(session, at, from));
  const waiting = useStore(outbox).filter((message) => message.session === session && at === undefined);
  if (at !== undefined && hasStatus(query.error, 404))
    return <p className="m-auto p-4 text-muted">{t("time.noSession")}</p>;
  const show = (turns: Turn[]): ReactNode => {
    const unsent = waiting.filter((message) => !turns.some((turn) => turn.run.id === message.runId));
    if (turns.length + unsent.length > 0 || query.hasNextPage)
      return <Transcript key={from} {...props} query={query} unsent={unsent} />;
    return at === undefined ? <Welcome /> : <p className="m-auto text-muted">{t("time.nothingYet")}</p>;
  };
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      {session === NEW ? show([]) : <Loaded query={query}>{show}</Loaded>}
    </div>
  );
}
