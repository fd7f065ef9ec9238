import { BubbleChatQuestionIcon } from "@hugeicons/core-free-icons";
import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { CopyButton } from "~/components/ui/CopyButton";
import { Icon } from "~/components/ui/Icon";
import type { Schemas } from "~/lib/api/client";
import { dropDraft, useDraft } from "~/lib/drafts";
import { formatTimeOrDate } from "~/lib/format";

type Question = Schemas["Question"];

export const answerDraftKey = ({ id }: Question): string => `answer/${id}`;

/** The choices of Studio's own questions are sent in English, and shown in the user's language. */
export function answerLabel({ cause }: Question, answer: string): string {
  const isStudioChoice = cause !== "agent" && (answer === "Continue" || answer === "Stop");
  return isStudioChoice ? i18next.t(`questions.choices.${answer}`) : answer;
}

export function QuestionOutcome({ question, isPast }: { question: Question; isPast?: boolean }): ReactNode {
  const { t } = useTranslation();
  const { status, answer, settledAt } = question;
  const typed = useDraft<string>(answerDraftKey(question))?.trim();

  return (
    <div className="flex gap-2 rounded-lg border border-line-subtle bg-panel px-2 py-2">
      <Icon icon={BubbleChatQuestionIcon} size={14} className="mt-1 text-muted" />
      <div className="wrap-anywhere grid min-w-0 flex-1 grid-cols-1 gap-1 whitespace-pre-wrap">
        <p className="text-muted">{question.question}</p>
        {status === "answered" ? (
          <p className="font-medium">{answerLabel(question, answer ?? "")}</p>
        ) : (
          <p className="text-warning text-xs">
            {t(status === "cancelled" ? "approvals.receipts.cancelled" : "questions.expired")}
          </p>
        )}
        {!isPast && typed && typed !== answer?.trim() && (
          <div className="flex items-center gap-1 text-muted text-xs">
            <p className="min-w-0 flex-1">{t("questions.unsent", { text: typed })}</p>
            <CopyButton text={typed} label={t("questions.copyUnsent")} />
            <Button variant="quiet" onClick={() => dropDraft(answerDraftKey(question))}>
              {t("forms.discard")}
            </Button>
          </div>
        )}
      </div>
      {settledAt && (
        <time dateTime={settledAt} className="font-mono text-muted text-xs leading-5">
          {formatTimeOrDate(settledAt)}
        </time>
      )}
    </div>
  );
}
