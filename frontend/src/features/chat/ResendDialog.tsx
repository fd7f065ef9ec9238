import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { TextArea } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import type { Turn } from "./queries";

interface Props {
  session: string;
  turn: Turn;
  onClose: () => void;
}

/** Sends a turn's prompt again, changed, in a fork. */
export function ResendDialog({ session, turn: { run, text }, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const params = { path: { key: session } };

  const form = useForm({
    draft: `resend/${run.id}`,
    about: run.sessionKey,
    saved: { message: text },
    save: ({ values, headers }) =>
      call(api.POST("/api/sessions/{key}/fork", { params, headers, body: { redoRunId: run.id, ...values } })),
    onSaved: (fork) => {
      onClose();
      if (fork) {
        void navigate({ to: "/chat/$sessionKey", params: { sessionKey: fork.sessionKey }, search: { at: undefined } });
      }
    },
  });

  return (
    <FormDialog label={t("forks.edit")} action={t("chat.send")} form={form} onClose={onClose}>
      <TextArea aria-label={t("forks.newText")} rows={6} {...form.bind("message")} />
      <p className="text-muted">{t("forks.editEffect")}</p>
    </FormDialog>
  );
}
