import { Shield01Icon, SquareUnlock02Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Deadline } from "~/components/domain/Deadline";
import { useAnswerDelay } from "~/components/domain/useAnswerDelay";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { Icon } from "~/components/ui/Icon";
import { KeyHint } from "~/components/ui/KeyHint";
import { Notice } from "~/components/ui/Notice";
import type { Schemas } from "~/lib/api/client";
import { dropDraft, readDraft } from "~/lib/drafts";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { usePerson } from "~/lib/people";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useUserName } from "~/lib/userNames";
import { ApprovalOutcome } from "./ApprovalOutcome";
import { approverText, useAnswers } from "./approver";
import { DenialReason, reasonDraftKey } from "./DenialReason";
import { GrantCoverage } from "./GrantCoverage";
import { type Approval, agentNameQuery, answerApproval, folderName, subagentGoalQuery } from "./queries";
import { RequestedCall } from "./RequestedCall";

interface Props {
  approval: Approval;
  /** The arguments of the tool call that needs approval, if known. */
  toolArguments?: unknown;
  isPast?: boolean;
  /** In the inbox, whether the cursor is on it. Shortcuts then answer that card, in place of the first. */
  hasCursor?: boolean;
}

export function ApprovalCard({ approval, toolArguments, isPast, hasCursor }: Props): ReactNode {
  const { t } = useTranslation();
  if (isPast && approval.status === "pending") {
    return <Notice tone="info" title={t("time.wasWaiting")} detail={revealHiddenChars(approval.action)} />;
  }
  return approval.status === "pending" ? (
    <ApprovalPrompt key={approval.id} approval={approval} toolArguments={toolArguments} hasCursor={hasCursor} />
  ) : (
    <ApprovalOutcome approval={approval} />
  );
}

function ApprovalPrompt({ approval, toolArguments, hasCursor }: Props): ReactNode {
  const { t } = useTranslation();
  const heading = useId();
  const name = useQuery(agentNameQuery(approval.runId)).data;
  const goal = useQuery(subagentGoalQuery(approval)).data;
  const isEnabled = useAnswerDelay();
  const { scopes, canDeny, isLoading } = useAnswers(approval);
  const { hasPeople } = usePerson();
  const nameOf = useUserName();
  const [pattern, setPattern] = useState<string>();

  const decide = useMutation({
    mutationFn: async (choice: Schemas["ApprovalScope"] | "deny") => {
      await answerApproval(approval.id, choice, { pattern, reason: readDraft<string>(reasonDraftKey(approval)) });
      dropDraft(reasonDraftKey(approval));
    },
  });

  const isSending = decide.isPending || (approval.verdict != null && !approval.deliveryError);
  const disabled = !isEnabled || isSending;

  const problem = approval.deliveryError
    ? t("approvals.undelivered", { error: approval.deliveryError })
    : decide.error?.message;

  const title = name ? t("approvals.titleOf", { name }) : t("approvals.title");
  const people = [
    hasPeople && t("approvers.askedFor", { name: nameOf(approval.requestedBy) }),
    approverText(approval),
    !isLoading && scopes.length === 0 && t("approvers.waits"),
  ]
    .filter(Boolean)
    .join(" ");
  const cardRef = useRef<HTMLElement>(null);

  // Shortcuts answer only the first card, and only when it is in view. If part of the command is hidden, the first
  // press of Approve reveals it.
  useShortcut([...SHORTCUTS.chat.approve, ...SHORTCUTS.chat.deny], (pressed) => {
    const card = cardRef.current;
    if (SHORTCUTS.chat.deny.includes(pressed) ? !canDeny : scopes.length === 0) return;
    if (disabled || !card || !(hasCursor ?? card === document.querySelector("[data-asking]"))) return;
    const hidden = SHORTCUTS.chat.deny.includes(pressed)
      ? []
      : [...card.querySelectorAll<HTMLElement>("[data-show-all]")];
    for (const button of hidden) button.click();
    if (hidden.length > 0) return;
    const { top, bottom } = card.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight - 120) card.scrollIntoView({ block: "center" });
    if (Math.abs(card.getBoundingClientRect().top - top) < 80) {
      decide.mutate(SHORTCUTS.chat.deny.includes(pressed) ? "deny" : "once");
    }
  });

  return (
    <section
      ref={cardRef}
      data-asking
      aria-labelledby={heading}
      className="grid grid-cols-1 gap-3 rounded-xl border-2 border-attention bg-attention/6 p-4 max-sm:gap-2 max-sm:p-3 shadow-2"
    >
      <header className="flex flex-wrap items-center gap-2">
        <Icon icon={Shield01Icon} size={20} className="text-attention" />
        <h2 id={heading} className="font-heading font-semibold text-base">
          <span role="alert">{approval.subagent ? t("approvals.titleOfSubagent") : title}</span>
        </h2>
        {approval.expiresAt && <Deadline at={approval.expiresAt} />}
      </header>
      {goal && <p className="wrap-anywhere line-clamp-2 text-muted">{t("approvals.subagentGoal", { goal })}</p>}
      {approval.leavesSandbox && (
        <p className="flex gap-2 rounded-lg border border-warning/50 bg-bg p-2 font-medium text-warning">
          <Icon icon={SquareUnlock02Icon} className="mt-0.5" />
          {t("approvals.leavesSandbox")}
        </p>
      )}
      {people && <p className="wrap-anywhere">{people}</p>}
      <RequestedCall approval={approval} toolArguments={toolArguments} />
      {hasCursor !== undefined && (
        <p className="wrap-anywhere text-xs">
          <span className="text-muted">{t("inbox.folder")}</span>{" "}
          {approval.folder && approval.folder !== "." ? (
            <code>{folderName(approval.folder)}</code>
          ) : (
            t(approval.folder ? "approvals.startFolder" : "inbox.unknownFolder")
          )}
        </p>
      )}
      {scopes.length > 1 && <GrantCoverage approval={approval} pattern={pattern} onChange={setPattern} />}
      {!isSending && <FormError>{problem}</FormError>}
      <div className="grid grid-cols-2 gap-2 *:h-auto! *:min-h-8 empty:hidden pointer-coarse:*:min-h-10 sm:flex sm:flex-wrap">
        {scopes.map((scope) => (
          <Button
            key={scope}
            variant={scope === "once" ? "attention" : "plain"}
            disabled={disabled}
            onClick={() => decide.mutate(scope)}
          >
            {t(`approvals.scopes.${scope}`)}
            {scope === "once" && <KeyHint keys={SHORTCUTS.chat.approve} />}
          </Button>
        ))}
        {canDeny && (
          <Button variant="danger" className="sm:ml-auto" disabled={disabled} onClick={() => decide.mutate("deny")}>
            {t("approvals.deny")}
            <KeyHint keys={SHORTCUTS.chat.deny} />
          </Button>
        )}
      </div>
      {canDeny && approval.takesReason && !isSending && (
        <DenialReason
          approval={approval}
          onDeny={() => {
            if (!disabled) decide.mutate("deny");
          }}
        />
      )}
      {isSending && (
        <p role="status" className="text-muted text-xs">
          {t("approvals.sending")}
        </p>
      )}
    </section>
  );
}
