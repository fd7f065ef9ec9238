import { BubbleChatQuestionIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError, submitHandler, TextArea } from "~/components/ui/Fields";
import { Icon } from "~/components/ui/Icon";
import { KeyHint } from "~/components/ui/KeyHint";
import { Notice } from "~/components/ui/Notice";
import { api, call, type Schemas } from "~/lib/api/client";
import { dropDraft, readDraft, saveDraft, useDraft } from "~/lib/drafts";
import { useChatRights } from "~/lib/sharing";
import { hasKeyboard, SHORTCUTS } from "~/lib/shortcuts";
import { Deadline } from "./Deadline";
import { answerDraftKey, answerLabel, QuestionOutcome } from "./QuestionOutcome";
import { useAnswerDelay } from "./useAnswerDelay";

function QuestionPrompt({ question }: { question: Schemas["Question"] }): ReactNode {
  const { t } = useTranslation();
  const heading = useId();
  const draftKey = answerDraftKey(question);
  const typed = useDraft<string>(draftKey) ?? "";
  const isEnabled = useAnswerDelay();
  const asker = question.cause === "agent" ? "agent" : "studio";

  const answer = useMutation({
    mutationFn: async (text: string) => {
      const params = { path: { id: question.id } };
      await call(api.POST("/api/questions/{id}/answer", { params, body: { answer: text } }));
      if (readDraft(draftKey) === text) dropDraft(draftKey);
    },
  });

  const isSent = answer.isPending || answer.isSuccess;

  const sendTyped = (): void => {
    if (typed.trim() && !isSent) answer.mutate(typed);
  };

  return (
    <section
      aria-labelledby={heading}
      className="grid grid-cols-1 gap-3 rounded-xl border-2 border-attention/60 bg-card p-4 shadow-1 max-sm:p-3"
    >
      <header className="flex flex-wrap items-center gap-2">
        <Icon icon={BubbleChatQuestionIcon} size={20} className="text-attention" />
        <h2 id={heading} className="font-heading font-semibold text-base">
          <span role="alert">{t(`questions.titles.${asker}`)}</span>
        </h2>
        {question.expiresAt && <Deadline at={question.expiresAt} />}
      </header>
      <p className="wrap-anywhere whitespace-pre-wrap leading-relaxed">{question.question}</p>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {question.choices.map((choice, index) => (
          <Button
            key={choice}
            className="wrap-anywhere h-auto! min-h-8 pointer-coarse:min-h-10 max-w-full py-1 text-left"
            disabled={!isEnabled || isSent}
            onClick={() => answer.mutate(choice)}
          >
            {answerLabel(question, choice)}
            {index < 9 && <KeyHint keys={[String(index + 1)]} />}
          </Button>
        ))}
      </div>
      <form className="flex items-end gap-2" onSubmit={submitHandler(sendTyped)}>
        <span className="hidden self-center pointer-fine:sm:in-data-cursor:flex">
          <KeyHint keys={SHORTCUTS.inbox.accept} />
        </span>
        <TextArea
          rows={1}
          data-own-escape
          aria-label={t("questions.answer")}
          placeholder={t(question.choices.length > 0 ? `questions.orType.${asker}` : "questions.answer")}
          value={typed}
          readOnly={isSent}
          onChange={({ target }) =>
            target.value ? saveDraft(draftKey, target.value, { about: question.sessionKey }) : dropDraft(draftKey)
          }
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || !hasKeyboard()) return;
            event.preventDefault();
            sendTyped();
          }}
          className="field-sizing-content max-h-48 flex-1 resize-none py-1.25 pointer-coarse:py-1.75"
        />
        <Button type="submit" variant="attention" disabled={isSent || !typed.trim()}>
          {t("questions.send")}
        </Button>
      </form>
      <FormError>{answer.error?.message}</FormError>
    </section>
  );
}

/** A question that a turn waits on, or what became of it. */
export function QuestionCard({ question, isPast }: { question: Schemas["Question"]; isPast?: boolean }): ReactNode {
  const { t } = useTranslation();
  const { canTakePart, isLoading } = useChatRights(question.sessionKey);
  if (question.status !== "pending") return <QuestionOutcome question={question} isPast={isPast} />;
  if (isPast) return <Notice tone="info" title={t("questions.wasWaiting")} detail={question.question} />;
  if (isLoading) return null;
  if (!canTakePart) return <Notice tone="info" title={t("rights.questionWaits")} detail={question.question} />;
  return <QuestionPrompt key={question.id} question={question} />;
}
