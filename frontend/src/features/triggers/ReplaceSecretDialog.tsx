import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";

interface Props {
  id: string;
  /** It gets the secret if Studio made it. */
  onReplaced: (secret?: string) => void;
  onClose: () => void;
}

export function ReplaceSecretDialog({ id, onReplaced, onClose }: Props): ReactNode {
  const { t } = useTranslation();

  const replace = useMutation({
    mutationFn: (secret: string) =>
      call(api.POST("/api/triggers/{id}/secret", { params: { path: { id } }, body: { secret } })),
    onSuccess: ({ secret }, given) => onReplaced(given.trim() ? undefined : secret),
  });

  return (
    <FormDialog
      danger
      label={t("triggers.replaceSecret")}
      action={t("triggers.replace")}
      busy={replace.isPending}
      error={replace.error}
      onSubmit={(field) => replace.mutate(field("secret"))}
      onClose={onClose}
    >
      <p className="text-muted">{t("triggers.replaceSecretEffect")}</p>
      <Labelled label={t("triggers.ownSecret")}>
        <TextField name="secret" autoComplete="off" className="font-mono" />
      </Labelled>
    </FormDialog>
  );
}
