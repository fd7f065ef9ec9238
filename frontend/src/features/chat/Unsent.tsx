import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Notice } from "~/components/Notice";
import { DraftFile } from "./DraftFiles";
import { numbered } from "./FileChip";
import { type Outgoing, retry, takeBack } from "./outbox";
import { Prompt } from "./Prompt";

/** A message that the server does not have yet. */
export function Unsent({ message }: { message: Outgoing }): ReactNode {
  const { t } = useTranslation();
  const files = numbered(message.files).map(({ file, number }) => <DraftFile key={number} file={file} />);
  const actions = (
    <>
      <Button onClick={() => takeBack(message)}>{t("chat.edit")}</Button>
      <Button onClick={() => retry(message.id)}>{t("common.retry")}</Button>
    </>
  );
  return (
    <div className="grid grid-cols-1 gap-4">
      <Prompt text={message.text} files={files} />
      {message.error ? (
        <Notice tone="error" title={t("errors.send")} detail={message.error} actions={actions} />
      ) : (
        <p role="status" className="flex min-h-10 items-center text-muted text-xs">
          {t("chat.sending")}
        </p>
      )}
    </div>
  );
}
