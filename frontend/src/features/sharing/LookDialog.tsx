import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";

/** Asks an admin why they open someone's private chat, and then opens it. */
export function LookDialog({
  sessionKey: key,
  owner,
  onClose,
}: {
  sessionKey: string;
  owner: string;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const form = useForm({
    draft: `look/${key}`,
    saved: { reason: "" },
    save: ({ values: body, headers }) =>
      call(api.POST("/api/sessions/{key}/look", { params: { path: { key } }, headers, body })),
    onSaved: () => void navigate({ to: "/chat/$sessionKey", params: { sessionKey: key }, search: { at: undefined } }),
  });
  return (
    <FormDialog label={t("looks.title")} action={t("looks.confirm")} form={form} onClose={onClose}>
      <p className="text-muted">{t("looks.effect", { name: owner })}</p>
      <Labelled label={t("looks.reason")}>
        <TextArea {...form.bind("reason")} required rows={3} maxLength={500} />
      </Labelled>
    </FormDialog>
  );
}
