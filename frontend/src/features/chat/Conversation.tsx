import { ArrowDown02Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { useStickToBottom } from "use-stick-to-bottom";
import { Button } from "~/components/Button";
import { Loaded } from "~/components/Loaded";
import { Notice } from "~/components/Notice";
import { useStore } from "~/lib/store";
import { FileChip, numbered } from "./FileChip";
import { type Outgoing, outbox, retry, takeBack } from "./outbox";
import { Prompt } from "./Prompt";
import { isOpen, NEW, type Turn, turnsQuery } from "./queries";
import { type ApprovalView, TurnView } from "./TurnView";

function Welcome(): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="m-auto grid max-w-md gap-3 p-6 text-center">
      <p className="font-editorial text-4xl">{t("chat.welcome")}</p>
      <p className="text-balance text-muted">{t("chat.welcomeDetail")}</p>
    </div>
  );
}

function Unsent({ message }: { message: Outgoing }): ReactNode {
  const { t } = useTranslation();
  const files = numbered(message.files).map(({ file, number }) => (
    <FileChip key={number} name={file.name} size={file.size} />
  ));
  const actions = (
    <>
      <Button onClick={() => takeBack(message)}>{t("chat.edit")}</Button>
      <Button onClick={() => retry(message.id)}>{t("common.retry")}</Button>
    </>
  );
  return (
    <div className="grid grid-cols-1 gap-4">
      <Prompt text={message.text} files={files} />
      {message.error ? (
        <Notice tone="error" title={t("errors.send")} detail={message.error} actions={actions} />
      ) : (
        <p role="status" className="flex min-h-10 items-center text-muted text-xs">
          {t("chat.sending")}
        </p>
      )}
    </div>
  );
}

interface TranscriptProps {
  session: string;
  isPast: boolean;
  turns: Turn[];
  unsent: Outgoing[];
  earlier: ReactNode;
  Approval: ApprovalView;
}

function Transcript({ session, isPast, turns, unsent, earlier, Approval }: TranscriptProps): ReactNode {
  const { t } = useTranslation();
  const { scrollRef, contentRef, isAtBottom, scrollToBottom } = useStickToBottom({
    initial: "instant",
    resize: "instant",
  });
  const latestSent = unsent.at(-1)?.id;
  useEffect(() => {
    if (latestSent) void scrollToBottom("instant");
  }, [latestSent, scrollToBottom]);
  const current = turns.find(isOpen);
  const needsAnswer = !isPast && current?.run.status === "waiting_for_approval";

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
          {earlier}
          {turns.map((turn) => (
            <TurnView
              key={turn.run.id}
              session={session}
              isPast={isPast}
              turn={turn}
              isLast={turn === turns.at(-1) && unsent.length === 0}
              isNext={turn === current}
              Approval={Approval}
            />
          ))}
          {unsent.map((message) => (
            <Unsent key={message.id} message={message} />
          ))}
        </div>
      </section>
      {!isAtBottom && (
        <Button
          look={needsAnswer ? "primary" : "plain"}
          icon={ArrowDown02Icon}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-2"
          onClick={() => scrollToBottom("instant")}
        >
          {needsAnswer ? t("chat.toApproval") : t("chat.toLatest")}
        </Button>
      )}
    </div>
  );
}

export function Conversation({
  session,
  at,
  Approval,
}: {
  session: string;
  at?: number;
  Approval: ApprovalView;
}): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(turnsQuery(session, at));
  const waiting = useStore(outbox).filter((message) => message.session === session && at === undefined);
  const earlier = query.hasNextPage && (
    <Button
      look="quiet"
      className="justify-self-center"
      disabled={query.isFetchingNextPage}
      onClick={() => query.fetchNextPage()}
    >
      {t("chat.earlier")}
    </Button>
  );
  const show = (turns: Turn[]): ReactNode => {
    const unsent = waiting.filter((message) => !turns.some((turn) => turn.run.id === message.runId));
    if (turns.length + unsent.length === 0)
      return at === undefined ? <Welcome /> : <p className="m-auto text-muted">{t("time.nothingYet")}</p>;
    return (
      <Transcript
        session={session}
        isPast={at !== undefined}
        turns={turns}
        unsent={unsent}
        earlier={earlier}
        Approval={Approval}
      />
    );
  };
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      {session === NEW ? show([]) : <Loaded query={query}>{show}</Loaded>}
    </div>
  );
}
