import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { submitHandler } from "~/components/ui/Fields";
import { FormProblems } from "~/components/ui/FormNotices";
import { useForm } from "~/lib/form";
import { hasKeyboard } from "~/lib/shortcuts";
import { editDraftKey } from "./drafts";
import type { Turn } from "./queries";
import { commandNameIn, skillsAskedFor } from "./skills";
import { useRewindOffer } from "./useRewindOffer";
import { useVersions } from "./useVersions";

interface Props {
  session: string;
  turn: Turn;
  /** The message's attachments, which are sent again. */
  files: ReactNode[];
  takesFocus: boolean;
  onClose: () => void;
}

/** Edits a message where it stands, and sends it as a new version. */
export function MessageEditor({ session, turn, files, takesFocus, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const { run, text } = turn;
  const { redo } = useVersions(session, turn);
  const field = useRef<HTMLTextAreaElement>(null);
  const rewind = useRewindOffer(session, turn);
  const rewinds = useRef(false);

  const form = useForm({
    draft: editDraftKey(run.id),
    about: run.sessionKey,
    saved: { message: text },
    save: async ({ values: { message }, headers }) => {
      const hasSameSkill = commandNameIn(message) === commandNameIn(text);
      const skills = hasSameSkill ? undefined : await skillsAskedFor(message, run.backend);
      await redo({ message, skills }, rewinds.current, headers);
    },
    onSaved: onClose,
  });

  useEffect(() => {
    if (!takesFocus) return;
    const focusAtEnd = (): void => {
      field.current?.focus();
      field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
    };
    focusAtEnd();
    // By the next frame, a menu that has closed has given the focus back to its button.
    const frame = requestAnimationFrame(focusAtEnd);
    return () => cancelAnimationFrame(frame);
  }, [takesFocus]);

  const isEmpty = !form.values.message.trim() && files.length === 0;

  const submit = (): void => {
    if (isEmpty || form.busy) return;
    rewind.offer((choice) => {
      rewinds.current = choice;
      form.submit();
    });
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") onClose();
    if (event.key !== "Enter" || event.shiftKey || !hasKeyboard()) return;
    event.preventDefault();
    submit();
  };

  const cancel = (): void => {
    form.discard();
    onClose();
  };

  return (
    <form
      onSubmit={submitHandler(submit)}
      className="grid grid-cols-1 gap-2 rounded-xl border bg-input p-2 has-[textarea:focus]:border-accent-line"
    >
      <textarea
        ref={field}
        aria-label={t("forks.newText")}
        data-own-escape
        dir="auto"
        rows={2}
        onKeyDown={onKeyDown}
        className="field-sizing-content max-h-[50dvh] w-full resize-none px-2 py-1 pointer-coarse:text-base leading-relaxed outline-none"
        {...form.bind("message")}
      />
      {files.length > 0 && <div className="flex flex-wrap gap-2">{files}</div>}
      <FormProblems form={form} />
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p className="min-w-48 flex-1 px-2 text-muted text-xs">{t("forks.editEffect")}</p>
        <Button onClick={cancel}>{t("common.cancel")}</Button>
        <Button type="submit" variant="primary" disabled={isEmpty || form.busy || rewind.isChecking}>
          {t("chat.send")}
        </Button>
      </div>
      {rewind.dialog}
    </form>
  );
}
