import { Fragment, memo, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/Disclosure";
import { Markdown } from "~/components/markdown/Markdown";
import type { Schemas } from "~/lib/api";
import { FileChip, numbered } from "./FileChip";
import { attachmentAddress } from "./outbox";
import { Prompt } from "./Prompt";
import { isOpen, type Turn } from "./queries";
import { ToolRow } from "./ToolRow";
import { TurnEnd } from "./TurnEnd";
import { TurnMenu } from "./TurnMenu";
import { useLiveText } from "./useLiveText";

export type ApprovalView = (props: {
  approval: Schemas["Approval"];
  toolArguments?: unknown;
  isPast?: boolean;
}) => ReactNode;

function Said({ runId, reply, frozen }: { frozen: boolean; runId: string; reply: Schemas["Reply"] }): ReactNode {
  const { t } = useTranslation();
  const text = useLiveText(runId, reply, frozen);
  return (
    <>
      {reply.reasoning && (
        <Disclosure summary={t("chat.reasoning")} className="-mx-2">
          <p className="wrap-anywhere whitespace-pre-wrap text-muted">{reply.reasoning}</p>
        </Disclosure>
      )}
      {text && <Markdown text={text} growing={!reply.complete} />}
    </>
  );
}

interface Props {
  session: string;
  isPast: boolean;
  turn: Turn;
  isLast: boolean;
  isNext: boolean;
  Approval: ApprovalView;
}

export const TurnView = memo(function TurnView({ session, isPast, turn, isLast, isNext, Approval }: Props): ReactNode {
  const { t } = useTranslation();
  const { run, replies, approvals } = turn;
  const askedBy = (reply: Schemas["Reply"], tool: Schemas["Tool"]): Schemas["Approval"][] =>
    approvals.filter((approval) => approval.message === reply.number && approval.callId === tool.id);
  const placed = new Set(replies.flatMap((reply) => reply.tools.flatMap((tool) => askedBy(reply, tool))));

  const call = (reply: Schemas["Reply"], tool: Schemas["Tool"]): ReactNode => {
    const asked = askedBy(reply, tool);
    const doing = asked.some((approval) => approval.status === "pending") ? "waiting" : "running";
    return (
      <Fragment key={tool.id}>
        <ToolRow tool={tool} unfinished={isOpen(turn) ? doing : "unknown"} />
        {asked.map((approval) => (
          <Approval key={approval.id} approval={approval} isPast={isPast} toolArguments={tool.arguments} />
        ))}
      </Fragment>
    );
  };
  const files = numbered(turn.attachments).map(({ file, number }) => (
    <a key={number} href={attachmentAddress(run.id, number)} download={file.name} className="max-w-full rounded-lg">
      <FileChip name={file.name} size={file.size} />
    </a>
  ));

  return (
    <article className="grid grid-cols-1 gap-2">
      <Prompt text={turn.text} files={files} />
      <div className="h-2">
        <span className="sr-only">{t("chat.agent")}</span>
      </div>
      {replies.map((reply) => (
        <Fragment key={reply.number}>
          <Said runId={run.id} reply={reply} frozen={isPast || turn.inherited} />
          {reply.tools.map((tool) => call(reply, tool))}
        </Fragment>
      ))}
      {approvals.map(
        (approval) => !placed.has(approval) && <Approval key={approval.id} approval={approval} isPast={isPast} />,
      )}
      <TurnEnd
        turn={turn}
        isLast={isLast && !isPast && !turn.inherited}
        isNext={isNext}
        isPast={isPast}
        menu={!isPast && <TurnMenu session={session} turn={turn} />}
      />
    </article>
  );
});
