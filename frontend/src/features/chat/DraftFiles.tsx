// The files of a message that has not been sent.

import { Cancel01Icon } from "@hugeicons/core-free-icons";
import i18next from "i18next";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { reportFailure } from "~/components/ui/Toasts";
import { isPicture } from "~/lib/images";
import { appendToComposer, getMessageDraft, setMessageDraft } from "./drafts";
import { FileChip, withIndexes } from "./FileChip";
import { isLongPaste, isPastedFile, pastedFile } from "./longPaste";

const MAX_BYTES = 50 * 1024 * 1024;
const MAX_FILES = 20;

function fitsLimits(files: File[]): boolean {
  return files.length <= MAX_FILES && files.reduce((bytes, file) => bytes + file.size, 0) <= MAX_BYTES;
}

/** Returns false if the text is to be pasted as usual. */
export function attachLongPaste(session: string, text: string): boolean {
  if (!isLongPaste(text)) return false;
  const draft = getMessageDraft(session);
  const files = [...draft.files, pastedFile(text, draft.files)];
  if (fitsLimits(files)) setMessageDraft(session, { ...draft, files });
  return fitsLimits(files);
}

async function pasteAsText(session: string, file: File): Promise<void> {
  const text = await file.text();
  const draft = getMessageDraft(session);
  if (!draft.files.includes(file)) return;
  setMessageDraft(session, { ...draft, files: draft.files.filter((other) => other !== file) });
  appendToComposer(session, text);
}

/** Adds files to the session's draft, within the limits. Returns false if `added` is empty. */
export function attach(session: string, added: FileList | null): boolean {
  const draft = getMessageDraft(session);
  const files = [...draft.files, ...(added ?? [])];
  if (!fitsLimits(files)) {
    reportFailure(i18next.t("errors.attach"), new Error(i18next.t("chat.attachmentLimit", { files: MAX_FILES })));
  } else {
    setMessageDraft(session, { ...draft, files });
  }
  return !!added?.length;
}

export function DraftFile({ file, children }: { file: File; children?: ReactNode }): ReactNode {
  const [preview, setPreview] = useState<string>();
  useEffect(() => {
    const url = isPicture(file.type) ? URL.createObjectURL(file) : undefined;
    setPreview(url);
    return () => URL.revokeObjectURL(url ?? "");
  }, [file]);
  return (
    <FileChip name={file.name} size={file.size} preview={preview}>
      {children}
    </FileChip>
  );
}

export function DraftFiles({ session, files }: { session: string; files: File[] }): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="flex max-h-32 min-w-0 flex-wrap gap-2 overflow-y-auto">
      {withIndexes(files).map(({ file, number }) => (
        <DraftFile key={number} file={file}>
          {isPastedFile(file) && (
            <Button
              variant="quiet"
              className="-mr-2"
              onClick={() => pasteAsText(session, file).catch((error) => reportFailure(t("errors.attach"), error))}
            >
              {t("chat.pasteAsText")}
            </Button>
          )}
          <IconButton
            icon={Cancel01Icon}
            label={t("chat.removeFile", { name: file.name })}
            className="-mr-2"
            onClick={() => setMessageDraft(session, { ...getMessageDraft(session), files: files.toSpliced(number, 1) })}
          />
        </DraftFile>
      ))}
    </div>
  );
}
