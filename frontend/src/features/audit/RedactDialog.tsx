import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { reportRemoval } from "~/components/domain/reportRemoval";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, Labelled, TextArea } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";

export function RedactDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const [deleteOriginal, setDeleteOriginal] = useState(false);

  const redact = useMutation({
    mutationFn: (text: string) => call(api.POST("/api/log/redact", { body: { text, deleteOriginal } })),
    onSuccess: (removal) => {
      if (removal.events + removal.sessions + removal.unreached.length === 0) return;
      reportRemoval(removal);
      onClose();
    },
    gcTime: 0,
  });

  return (
    <FormDialog
      label={t("audit.redact")}
      action={t("audit.redactForGood")}
      danger
      busy={redact.isPending}
      error={redact.error ?? (redact.data?.events === 0 ? new Error(t("audit.notFound")) : null)}
      onSubmit={(field) => redact.mutate(field("text"))}
      onClose={onClose}
    >
      <p className="text-muted">{t("audit.redactEffect")}</p>
      <Labelled label={t("audit.redactText")}>
        <TextArea rows={3} name="text" required autoComplete="off" spellCheck={false} className="font-mono" />
      </Labelled>
      <Checkbox label={t("audit.deleteOriginals")} checked={deleteOriginal} onChange={setDeleteOriginal} />
    </FormDialog>
  );
}
