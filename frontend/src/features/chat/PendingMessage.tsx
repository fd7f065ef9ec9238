import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { DraftFile } from "./DraftFiles";
import { withIndexes } from "./FileChip";
import { moveToComposer, type OutgoingMessage, retry } from "./outbox";
import { UserMessage } from "./UserMessage";

/** A message that the server does not have yet. */
export function PendingMessage({ message }: { message: OutgoingMessage }): ReactNode {
  const { t } = useTranslation();
  const files = withIndexes(message.files).map(({ file, number }) => <DraftFile key={number} file={file} />);

  const actions = (
    <>
      <Button onClick={() => moveToComposer(message)}>{t("chat.edit")}</Button>
      <Button onClick={() => retry(message.id)}>{t("common.retry")}</Button>
    </>
  );

  return (
    <div className="grid grid-cols-1 gap-4">
      <UserMessage text={message.text} files={files} />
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
