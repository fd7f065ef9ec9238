import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { Fragment, memo, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/Disclosure";
import type { Schemas } from "~/lib/api";
import { isPicture } from "~/lib/images";
import { usePreferences } from "~/lib/preferences";
import { FileChip, numbered } from "./FileChip";
import { attachmentAddress } from "./outbox";
import { Prompt } from "./Prompt";
import { isOpen, type Turn } from "./queries";
import { Said } from "./Said";
import { ToolRow } from "./ToolRow";
import { TurnEnd } from "./TurnEnd";
import { TurnMenu } from "./TurnMenu";

export type ApprovalView = (props: {
  approval: Schemas["Approval"];
  toolArguments?: unknown;
  isPast?: boolean;
}) => ReactNode;

/** For the message whose first words have come, and that has not been fetched yet. */
const UNFETCHED = { text: "", parts: 0, complete: false, reasoning: "", reasoningParts: 0, tools: [] };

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
  const [{ t }, { showToolMessages }, { run, approvals }] = [useTranslation(), usePreferences(), turn];
  const coming = isOpen(turn) && !isPast ? [{ ...UNFETCHED, number: (turn.replies.at(-1)?.number ?? 0) + 1 }] : [];
  const replies: Schemas["Reply"][] = [...turn.replies, ...coming];
  const askedBy = (reply: Schemas["Reply"], tool: Schemas["Tool"]): Schemas["Approval"][] =>
    approvals.filter((approval) => approval.message === reply.number && approval.callId === tool.id);
  const placed = new Set(replies.flatMap((reply) => reply.tools.flatMap((tool) => askedBy(reply, tool))));

  const call = (reply: Schemas["Reply"], tool: Schemas["Tool"]): ReactNode => {
    const asked = askedBy(reply, tool);
    const doing = asked.some((approval) => approval.status === "pending") ? "waiting" : "running";
    return (
      <Fragment key={tool.id}>
        {showToolMessages && <ToolRow tool={tool} unfinished={isOpen(turn) ? doing : "unknown"} />}
        {asked.map((approval) => (
          <Approval key={approval.id} approval={approval} isPast={isPast} toolArguments={tool.arguments} />
        ))}
      </Fragment>
    );
  };
  const files = numbered(turn.attachments).map(({ file, number }) => (
    <a key={number} href={attachmentAddress(run.id, number)} download={file.name} className="max-w-full rounded-lg">
      <FileChip
        name={file.name}
        size={file.size}
        preview={isPicture(file.contentType) ? attachmentAddress(run.id, number) : undefined}
      />
    </a>
  ));

  const said = (reply: Schemas["Reply"]): ReactNode => (
    <Said key={reply.number} turn={turn} reply={reply} frozen={isPast || turn.inherited} />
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
          {replies.map(said)}
        </Disclosure>
      ) : (
        <Prompt text={turn.text} files={files} />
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
          {!run.summaryThrough && said(reply)}
          {reply.tools.map((tool) => call(reply, tool))}
        </Fragment>
      ))}
      {approvals.map(
        (approval) => !placed.has(approval) && <Approval key={approval.id} approval={approval} isPast={isPast} />,
      )}
      <TurnEnd
        turn={turn}
        isLast={isLast && !run.summaryThrough && !isPast && !turn.inherited}
        isNext={isNext}
        isPast={isPast}
        menu={!isPast && !run.summaryThrough && <TurnMenu session={session} turn={turn} />}
      />
    </article>
  );
});
