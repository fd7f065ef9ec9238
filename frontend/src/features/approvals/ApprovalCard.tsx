import { Shield01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { FormError } from "~/components/ui/Fields";
import { Icon } from "~/components/ui/Icon";
import { Notice } from "~/components/ui/Notice";
import { ValueList } from "~/components/ui/ValueList";
import type { Schemas } from "~/lib/api/client";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useNow } from "~/lib/useNow";
import { ApprovalOutcome } from "./ApprovalOutcome";
import { ClampedText } from "./ClampedText";
import { GrantCoverage } from "./GrantCoverage";
import { type Approval, agentNameQuery, answerApproval } from "./queries";

/** The next request appears where the last one was. A double click must not answer both. */
const ENABLE_DELAY_MS = 600;

interface Props {
  approval: Approval;
  /** The arguments of the tool call that needs approval, if known. */
  toolArguments?: unknown;
  isPast?: boolean;
}

export function ApprovalCard({ approval, toolArguments, isPast }: Props): ReactNode {
  const { t } = useTranslation();
  if (isPast && approval.status === "pending") {
    return <Notice tone="info" title={t("time.wasWaiting")} detail={revealHiddenChars(approval.action)} />;
  }
  return approval.status === "pending" ? (
    <ApprovalPrompt key={approval.id} approval={approval} toolArguments={toolArguments} />
  ) : (
    <ApprovalOutcome approval={approval} />
  );
}

function Deadline({ at }: { at: string }): ReactNode {
  const { t } = useTranslation();
  const now = useNow(500);
  const seconds = Math.max(0, Math.floor((Date.parse(at) - now) / 1000));
  const left = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return (
    <time role="timer" dateTime={at} className="ml-auto font-mono text-muted text-xs">
      {t("approvals.deadline", { left })}
    </time>
  );
}

function ApprovalPrompt({ approval, toolArguments }: Props): ReactNode {
  const { t } = useTranslation();
  const heading = useId();
  const name = useQuery(agentNameQuery(approval.runId)).data;
  const [isEnabled, setEnabled] = useState(false);

  useEffect(() => {
    const timer = setTimeout(() => setEnabled(true), ENABLE_DELAY_MS);
    return () => clearTimeout(timer);
  }, []);

  const [pattern, setPattern] = useState<string>();

  const decide = useMutation({
    mutationFn: (choice: Schemas["ApprovalScope"] | "deny") => answerApproval(approval.id, choice, pattern),
  });

  const isSending = decide.isPending || (approval.verdict != null && !approval.deliveryError);
  const disabled = !isEnabled || isSending;

  const problem = approval.deliveryError
    ? t("approvals.undelivered", { error: approval.deliveryError })
    : decide.error?.message;

  const cardRef = useRef<HTMLElement>(null);

  // Shortcuts answer only the first card, and only when it is in view. If part of the command is hidden, the first
  // press of Approve reveals it.
  useShortcut([...SHORTCUTS.chat.approve, ...SHORTCUTS.chat.deny], (pressed) => {
    const card = cardRef.current;
    if (disabled || !card || card !== document.querySelector("[data-asking]")) return;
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
      className="grid grid-cols-1 gap-3 rounded-xl border-2 border-accent bg-accent-subtle p-4 max-sm:gap-2 max-sm:p-3 shadow-2"
    >
      <header className="flex flex-wrap items-center gap-2">
        <Icon icon={Shield01Icon} size={20} className="text-accent" />
        <h2 id={heading} className="font-heading font-semibold text-base">
          <span role="alert">{name ? t("approvals.titleOf", { name }) : t("approvals.title")}</span>
        </h2>
        {approval.expiresAt && <Deadline at={approval.expiresAt} />}
      </header>
      {approval.screened && <p className="wrap-anywhere font-mono font-semibold">{approval.tool}</p>}
      <ClampedText text={approval.action} />
      {approval.context &&
        (approval.screened ? (
          <ClampedText text={approval.context} />
        ) : (
          <p className="wrap-anywhere">{t("approvals.reason", { reason: approval.context })}</p>
        ))}
      {approval.tool && !approval.screened && toolArguments !== undefined && (
        <Disclosure summary={t("approvals.arguments", { tool: approval.tool })} className="-mx-2 -my-1">
          <ValueList value={toolArguments} />
        </Disclosure>
      )}
      {approval.scopes.length > 1 && <GrantCoverage approval={approval} pattern={pattern} onChange={setPattern} />}
      {!isSending && <FormError>{problem}</FormError>}
      <div className="grid grid-cols-2 gap-2 sm:flex">
        {approval.scopes.map((scope) => (
          <Button
            key={scope}
            variant={scope === "once" ? "primary" : "plain"}
            disabled={disabled}
            onClick={() => decide.mutate(scope)}
          >
            {t(`approvals.scopes.${scope}`)}
          </Button>
        ))}
        <Button variant="danger" className="sm:ml-auto" disabled={disabled} onClick={() => decide.mutate("deny")}>
          {t("approvals.deny")}
        </Button>
      </div>
      {isSending && (
        <p role="status" className="text-muted text-xs">
          {t("approvals.sending")}
        </p>
      )}
    </section>
  );
}
