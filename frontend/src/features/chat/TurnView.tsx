import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { Fragment, memo, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import type { Schemas } from "~/lib/api/client";
import { isPicture } from "~/lib/images";
import { usePreferences } from "~/lib/preferences";
import { AssistantMessage } from "./AssistantMessage";
import { attachmentUrl } from "./attachments";
import { FileChip, withIndexes } from "./FileChip";
import { isTurnOpen, type Turn } from "./queries";
import { ToolRow } from "./ToolRow";
import { TurnFooter } from "./TurnFooter";
import { TurnMenu } from "./TurnMenu";
import { UserMessage } from "./UserMessage";

export type ApprovalView = (props: {
  approval: Schemas["Approval"];
  toolArguments?: unknown;
  isPast?: boolean;
}) => ReactNode;

/** A placeholder for a message that has started streaming and has not been fetched yet. */
const EMPTY_REPLY = { text: "", parts: 0, complete: false, reasoning: "", reasoningParts: 0, tools: [] };

interface Props {
  session: string;
  isPast: boolean;
  turn: Turn;
  isLast: boolean;
  isNext: boolean;
  isFound: boolean;
  Approval: ApprovalView;
}

export const TurnView = memo(function TurnView({
  session,
  isPast,
  turn,
  isLast,
  isNext,
  isFound,
  Approval,
}: Props): ReactNode {
  const { t } = useTranslation();
  const { showToolMessages } = usePreferences();
  const { run, approvals } = turn;
  const nextReply =
    isTurnOpen(turn) && !isPast ? [{ ...EMPTY_REPLY, number: (turn.replies.at(-1)?.number ?? 0) + 1 }] : [];
  const replies: Schemas["Reply"][] = [...turn.replies, ...nextReply];
  const approvalsFor = (reply: Schemas["Reply"], tool: Schemas["Tool"]): Schemas["Approval"][] =>
    approvals.filter((approval) => approval.message === reply.number && approval.callId === tool.id);
  const shownWithCall = new Set(replies.flatMap((reply) => reply.tools.flatMap((tool) => approvalsFor(reply, tool))));

  const toolCall = (reply: Schemas["Reply"], tool: Schemas["Tool"]): ReactNode => {
    const callApprovals = approvalsFor(reply, tool);
    const openState = callApprovals.some((approval) => approval.status === "pending") ? "waiting" : "running";
    return (
      <Fragment key={tool.id}>
        {showToolMessages && <ToolRow tool={tool} unfinished={isTurnOpen(turn) ? openState : "unknown"} />}
        {callApprovals.map((approval) => (
          <Approval key={approval.id} approval={approval} isPast={isPast} toolArguments={tool.arguments} />
        ))}
      </Fragment>
    );
  };

  const files = withIndexes(turn.attachments).map(({ file, number }) => (
    <a key={number} href={attachmentUrl(run.id, number)} download={file.name} className="max-w-full rounded-lg">
      <FileChip
        name={file.name}
        size={file.size}
        preview={isPicture(file.contentType) ? attachmentUrl(run.id, number) : undefined}
      />
    </a>
  ));

  const assistantMessage = (reply: Schemas["Reply"]): ReactNode => (
    <AssistantMessage key={reply.number} turn={turn} reply={reply} frozen={isPast || turn.inherited} />
  );

  return (
    <article
      data-found={isFound || undefined}
      className={clsx(
        "grid scroll-mt-6 grid-cols-1 gap-2",
        isFound && "rounded-sm outline-2 outline-warning outline-offset-8",
      )}
    >
      {run.summaryThrough ? (
        <Disclosure summary={t("context.summary")} className="rounded-lg border border-dashed">
          <p className="text-muted text-xs">{t("context.summaryDetail")}</p>
          {replies.map(assistantMessage)}
        </Disclosure>
      ) : (
        <UserMessage text={turn.text} files={files} />
      )}
      {run.dispatchId && (
        <Link
          to="/dispatches/$id"
          params={{ id: run.dispatchId }}
          className="justify-self-end text-muted text-xs leading-6 underline"
        >
          {t("dispatches.stepOf")}
        </Link>
      )}
      <div className="h-2">
        <span className="sr-only">{t("chat.agent")}</span>
      </div>
      {replies.map((reply) => (
        <Fragment key={reply.number}>
          {!run.summaryThrough && assistantMessage(reply)}
          {reply.tools.map((tool) => toolCall(reply, tool))}
        </Fragment>
      ))}
      {approvals.map(
        (approval) =>
          !shownWithCall.has(approval) && <Approval key={approval.id} approval={approval} isPast={isPast} />,
      )}
      <TurnFooter
        turn={turn}
        isLast={isLast && !run.summaryThrough && !isPast && !turn.inherited}
        isNext={isNext}
        isPast={isPast}
        menu={!isPast && !run.summaryThrough && <TurnMenu session={session} turn={turn} />}
      />
    </article>
  );
});
