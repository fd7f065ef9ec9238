import { Attachment01Icon, Delete02Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button, IconButton } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { api, call, type Schemas, studioUrl } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { formatSize } from "~/lib/format";
import { asDataUrl, isPicture } from "~/lib/images";
import { CardSection } from "./CardSection";
import type { Task } from "./queries";
import { useCardChange } from "./useCardChange";

const MAX_BYTES = 10 << 20;

export function CardAttachments({ task: { id, attachments }, readOnly }: { task: Task; readOnly: boolean }): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const change = useCardChange(id);
  const picker = useRef<HTMLInputElement>(null);
  const [removed, setRemoved] = useState<Schemas["CardAttachment"]>();

  const upload = (files: File[]): void =>
    change.mutate(async () => {
      const large = files.find(({ size }) => size > MAX_BYTES);
      if (large) throw new Error(t("board.files.tooLarge", { name: large.name }));
      for (const file of files) {
        const body = { name: file.name, content: await asDataUrl(file) };
        await call(api.POST("/api/tasks/{id}/attachments", { params: { path: { id } }, body }));
      }
    });
  const addressOf = (attachment: number): string =>
    studioUrl(`api/tasks/${id}/attachments/${attachment}${at === undefined ? "" : `?at=${at}`}`);

  if (readOnly && attachments.length === 0) return null;
  const attach = (
    <Button variant="quiet" icon={Attachment01Icon} disabled={change.isPending} onClick={() => picker.current?.click()}>
      {t(change.isPending ? "board.files.attaching" : "board.files.attach")}
    </Button>
  );

  return (
    <CardSection title={t("board.files.title")} aside={!readOnly && attach}>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          upload([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <ul className="empty:hidden">
        {attachments.map((file) => (
          <li key={file.id} className="flex min-h-8 items-center gap-2">
            {file.blob && isPicture(file.contentType) && (
              <img src={addressOf(file.id)} alt="" className="my-0.5 size-8 rounded object-cover" />
            )}
            {file.blob ? (
              <a href={addressOf(file.id)} download={file.name} className="truncate text-link underline">
                {file.name}
              </a>
            ) : (
              <span className="truncate">{file.name}</span>
            )}
            <span className="mr-auto shrink-0 text-muted text-xs">
              {file.blob ? formatSize(file.size) : t("board.files.erased")}
            </span>
            {!readOnly && (
              <IconButton
                icon={Delete02Icon}
                label={t("board.remove", { name: file.name })}
                onClick={() => setRemoved(file)}
              />
            )}
          </li>
        ))}
      </ul>
      <FormError>{change.error?.message}</FormError>
      {removed && (
        <ConfirmDialog
          label={t("board.remove", { name: removed.name })}
          action={t("common.remove")}
          effect={t("board.files.removeEffect")}
          run={() =>
            call(
              api.DELETE("/api/tasks/{id}/attachments/{attachment}", {
                params: { path: { id, attachment: removed.id } },
              }),
            )
          }
          onClose={() => setRemoved(undefined)}
        />
      )}
    </CardSection>
  );
}
