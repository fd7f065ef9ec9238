import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { Fragment, memo, type ReactNode, use, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { QuestionCard } from "~/components/domain/QuestionCard";
import { Disclosure } from "~/components/ui/Disclosure";
import type { Schemas } from "~/lib/api/client";
import { readDraft } from "~/lib/drafts";
import { isPicture } from "~/lib/images";
import { usePreferences } from "~/lib/preferences";
import { isStoppedBySandbox } from "~/lib/tools/toolCalls";
import { AssistantMessage } from "./AssistantMessage";
import { attachmentUrl } from "./attachments";
import { ChangesLine } from "./ChangesLine";
import { CompactionMarker } from "./CompactionMarker";
import { editDraftKey } from "./drafts";
import { FileChip, withIndexes } from "./FileChip";
import { MessageEditor } from "./MessageEditor";
import { Plan, planStepsOf, TODO_TOOL } from "./Plan";
import { isTurnOpen, type Turn } from "./queries";
import { ChainStopped, SpeakerLine } from "./RoomLines";
import { SteerMessage } from "./SteerMessage";
import { StepsLine } from "./StepsLine";
import { ToolCallView } from "./ToolCallView";
import { TurnFooter } from "./TurnFooter";
import { TurnMenu } from "./TurnMenu";
import { TranscriptContext } from "./transcriptContext";
import { replyAfter, replyAfterCompaction, replyBefore } from "./turnOrder";
import { answerOf, checklistOf, stepsOf } from "./turnSteps";
import { UserMessage } from "./UserMessage";
import { VersionSwitcher } from "./VersionSwitcher";

export type ApprovalView = (props: {
  approval: Schemas["Approval"];
  toolArguments?: unknown;
  isPast?: boolean;
}) => ReactNode;

/** A placeholder for a message that has started streaming and has not been fetched yet. */
const EMPTY_REPLY = { text: "", parts: 0, complete: false, reasoning: "", reasoningParts: 0, tools: [] };

/** False if the request comes from a subagent or a script that the call started. */
function isOwnCall({ subagent, takesReason, tool }: Schemas["Approval"], call: Schemas["Tool"]): boolean {
  // Only requests from the gate take a reason. An ACP agent's request may name its tool differently from its call.
  return !subagent && (!takesReason || tool === call.name);
}

interface Props {
  session: string;
  isPast: boolean;
  turn: Turn;
  /** The id of the turn above, or empty. */
  after: string;
  isLast: boolean;
  isNext: boolean;
  isFound: boolean;
  canLeaveSandbox: boolean;
  Approval: ApprovalView;
}

export const TurnView = memo(function TurnView({
  session,
  isPast,
  turn,
  after,
  isLast,
  isNext,
  isFound,
  canLeaveSandbox,
  Approval,
}: Props): ReactNode {
  const { t } = useTranslation();
  const { run, approvals } = turn;
  const isFrozen = isPast || turn.inherited;
  const nextReply =
    isTurnOpen(turn) && !isPast ? [{ ...EMPTY_REPLY, number: (turn.replies.at(-1)?.number ?? 0) + 1 }] : [];
  const replies: Schemas["Reply"][] = [...turn.replies, ...nextReply];
  const approvalsFor = (reply: Schemas["Reply"], tool: Schemas["Tool"]): Schemas["Approval"][] =>
    approvals.filter((approval) => approval.message === reply.number && approval.callId === tool.id);
  const shownWithCall = new Set(replies.flatMap((reply) => reply.tools.flatMap((tool) => approvalsFor(reply, tool))));

  const { showToolMessages } = usePreferences();
  const [isUnfolded, setUnfolded] = useState<boolean>();
  const [editor, setEditor] = useState<"opened" | "restored" | "closed">(() =>
    readDraft(editDraftKey(run.id)) ? "restored" : "closed",
  );
  const article = useRef<HTMLElement>(null);
  const { isReadOnly } = use(TranscriptContext);
  const canEdit = !isReadOnly && !isPast && !isTurnOpen(turn);
  const steps = stepsOf(turn);
  const checklist = checklistOf(turn);
  const answer = answerOf(turn);
  // A single step's own line says more than a count would.
  const hasFold = showToolMessages && steps.length > 1;
  const isFolded = hasFold && !(isUnfolded ?? isFound);

  // What waits for the user, and what was refused, is never folded away.
  const approvalCard = (approval: Schemas["Approval"], toolArguments?: unknown): ReactNode =>
    !(isFolded && approval.status === "approved") && (
      <div key={approval.id} className="py-1">
        <Approval approval={approval} isPast={isPast} toolArguments={toolArguments} />
      </div>
    );

  const toolCall = (reply: Schemas["Reply"], tool: Schemas["Tool"]): ReactNode => {
    const callApprovals = approvalsFor(reply, tool);
    return (
      <Fragment key={tool.id}>
        {tool === checklist && showToolMessages && (
          <Plan steps={planStepsOf(tool) ?? []} label={t(tool.name === TODO_TOOL ? "plan.todo" : "plan.title")} />
        )}
        {steps.includes(tool) && (
          <ToolCallView
            session={session}
            turn={turn}
            message={reply.number}
            tool={tool}
            isFound={isFound}
            isFolded={isFolded || (!showToolMessages && !isStoppedBySandbox(tool))}
            awaitsApproval={callApprovals.some((approval) => approval.status === "pending")}
            canLeaveSandbox={canLeaveSandbox}
            isCurrent={!isReadOnly && !isFrozen && (isLast || isNext)}
          />
        )}
        {callApprovals.map((approval) =>
          approvalCard(approval, isOwnCall(approval, tool) ? tool.arguments : undefined),
        )}
      </Fragment>
    );
  };

  // A message that an ended turn never delivered is the next turn's prompt, and shows there.
  const steersBefore = (reply?: number): ReactNode =>
    turn.steers
      .filter((steer) => (steer.beforeMessage !== null || isTurnOpen(turn)) && replyAfter(steer, replies) === reply)
      .map((steer) => <SteerMessage key={steer.position} steer={steer} />);

  const questionsAfter = (reply?: number): ReactNode =>
    turn.questions
      .filter((question) => replyBefore(question, replies) === reply)
      .map((question) => (
        <div key={question.id} className="py-1">
          <QuestionCard question={question} isPast={isFrozen} />
        </div>
      ));

  const compactionsBefore = (reply?: number): ReactNode =>
    run.compactedAt
      .filter((at) => replyAfterCompaction(at, replies) === reply)
      .map((at) => <CompactionMarker key={at} at={at} />);

  const closeEditor = (): void => {
    setEditor("closed");
    requestAnimationFrame(() =>
      article.current?.querySelector<HTMLElement>("[data-edit]")?.focus({ preventScroll: true }),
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

  const message =
    editor !== "closed" && canEdit ? (
      <MessageEditor
        session={session}
        turn={turn}
        files={files}
        takesFocus={editor === "opened"}
        onClose={closeEditor}
      />
    ) : (
      <UserMessage
        author={turn.author}
        text={turn.text}
        files={files}
        onEdit={canEdit ? () => setEditor("opened") : undefined}
      />
    );

  const assistantMessage = (reply: Schemas["Reply"]): ReactNode => (
    <AssistantMessage
      key={reply.number}
      session={session}
      turn={turn}
      reply={reply}
      frozen={isFrozen}
      isFolded={isFolded}
      isAside={hasFold && reply.complete && !answer.includes(reply)}
    />
  );

  return (
    <article
      ref={article}
      data-run={run.id}
      data-position={run.position}
      data-after={after}
      data-found={isFound || undefined}
      className={clsx(
        "grid scroll-mt-6 grid-cols-1 gap-0.5",
        isFound && "rounded-sm outline-2 outline-warning outline-offset-8",
      )}
    >
      {run.summaryThrough ? (
        <Disclosure summary={t("context.summary")} className="rounded-lg border border-dashed">
          <p className="text-muted text-xs">{t("context.summaryDetail")}</p>
          {replies.map(assistantMessage)}
        </Disclosure>
      ) : (
        !turn.room?.isHandedOver && message
      )}
      {turn.versions && <VersionSwitcher session={session} turn={turn} versions={turn.versions} />}
      {run.dispatchId && (
        <Link
          to="/dispatches/$id"
          params={{ id: run.dispatchId }}
          className="justify-self-end text-muted text-xs leading-6 underline"
        >
          {t("dispatches.stepOf")}
        </Link>
      )}
      {turn.room ? (
        <SpeakerLine room={turn.room} />
      ) : (
        <div className="h-3">
          <span className="sr-only">{t("chat.agent")}</span>
        </div>
      )}
      {hasFold && <StepsLine turn={turn} steps={steps} isOpen={!isFolded} onToggle={() => setUnfolded(isFolded)} />}
      {replies.map((reply) => (
        <Fragment key={reply.number}>
          {compactionsBefore(reply.number)}
          {steersBefore(reply.number)}
          {!run.summaryThrough && assistantMessage(reply)}
          {reply.tools.map((tool) => toolCall(reply, tool))}
          {questionsAfter(reply.number)}
        </Fragment>
      ))}
      {approvals.map((approval) => !shownWithCall.has(approval) && approvalCard(approval))}
      {compactionsBefore()}
      {questionsAfter()}
      {steersBefore()}
      {turn.changes && <ChangesLine session={session} run={run} changes={turn.changes} />}
      <TurnFooter
        turn={turn}
        isLast={isLast && !isReadOnly && !run.summaryThrough && !isPast && !turn.inherited}
        isNext={isNext}
        isPast={isPast}
        menu={
          !isPast &&
          !run.summaryThrough && <TurnMenu session={session} turn={turn} onEdit={() => setEditor("opened")} />
        }
      />
      {turn.room && <ChainStopped room={turn.room} />}
    </article>
  );
});
