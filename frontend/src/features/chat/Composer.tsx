import { ArrowUp02Icon, Attachment01Icon, Cancel01Icon, StopIcon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { submitting } from "~/components/Fields";
import { reportFailure } from "~/components/Toasts";
import { BLANK, getDraft, setDraft, useDraft } from "./drafts";
import { FileChip, numbered } from "./FileChip";
import { send } from "./outbox";
import { isOpen, turnsQuery, useStopRun } from "./queries";

const MAX_BYTES = 50 * 1024 * 1024;
const MAX_FILES = 20;

interface Props {
  session: string;
  /** The model of the session that the first message will start. */
  newModel?: string;
  modelPicker: ReactNode;
}

export function Composer({ session, newModel, modelPicker }: Props): ReactNode {
  const { t } = useTranslation();
  const draft = useDraft(session);
  const [field, picker] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  const current = useInfiniteQuery(turnsQuery(session)).data?.find(isOpen)?.run;
  const stop = useStopRun();

  useEffect(() => {
    // On a phone this would bring up the keyboard over what the user came to read.
    if (session && matchMedia("(pointer: fine)").matches) field.current?.focus();
  }, [session, field]);

  const submit = (): void => {
    // Read afresh: a second Enter can come before the next render.
    const message = getDraft(session);
    if (!message.text.trim() && message.files.length === 0) return;
    setDraft(session, BLANK);
    send(session, message, newModel);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // Enter also confirms a word in an input method. Safari tells that only by the code 229.
    const isComposing = event.nativeEvent.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || isComposing) return;
    event.preventDefault();
    submit();
  };
  const attach = (added: FileList | null): boolean => {
    const files = [...draft.files, ...(added ?? [])];
    if (files.length > MAX_FILES || files.reduce((bytes, file) => bytes + file.size, 0) > MAX_BYTES) {
      reportFailure(t("errors.attach"), new Error(t("chat.attachmentLimit", { files: MAX_FILES })));
    } else {
      setDraft(session, { ...draft, files });
    }
    return !!added?.length;
  };

  return (
    <form
      onSubmit={submitting(submit)}
      onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
      onDrop={(event) => attach(event.dataTransfer.files) && event.preventDefault()}
      className="grid gap-2 rounded-xl border bg-input p-2 shadow-1 has-[textarea:focus]:border-accent-line"
    >
      {draft.files.length > 0 && (
        <div className="flex min-w-0 flex-wrap gap-2">
          {numbered(draft.files).map(({ file, number }) => (
            <FileChip key={number} name={file.name} size={file.size}>
              <IconButton
                icon={Cancel01Icon}
                label={t("chat.removeFile", { name: file.name })}
                className="-mr-2"
                onClick={() => setDraft(session, { ...draft, files: draft.files.toSpliced(number, 1) })}
              />
            </FileChip>
          ))}
        </div>
      )}
      <textarea
        ref={field}
        aria-label={t("chat.message")}
        placeholder={current ? t("chat.placeholderBusy") : t("chat.placeholder")}
        rows={2}
        value={draft.text}
        onChange={(event) => setDraft(session, { ...draft, text: event.target.value })}
        onKeyDown={onKeyDown}
        // Office programs put a picture of the text beside the text.
        onPaste={(event) => event.clipboardData.types.includes("text/plain") || attach(event.clipboardData.files)}
        className="field-sizing-content max-h-[35dvh] min-h-8 w-full min-w-0 resize-none px-2 py-1 pointer-coarse:text-base outline-none"
      />
      <div className="flex min-w-0 items-center gap-1">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={(event) => {
            attach(event.target.files);
            event.target.value = "";
          }}
        />
        <IconButton icon={Attachment01Icon} label={t("chat.attach")} onClick={() => picker.current?.click()} />
        {modelPicker}
        <span className="flex-1" />
        {current && (
          <Button icon={StopIcon} disabled={current.stopRequested} onClick={() => stop.mutate(current.id)}>
            {current.stopRequested ? t("chat.stopping") : t("chat.stop")}
          </Button>
        )}
        <IconButton
          type="submit"
          look="primary"
          icon={ArrowUp02Icon}
          label={t("chat.send")}
          disabled={!draft.text.trim() && draft.files.length === 0}
        />
      </div>
    </form>
  );
}
