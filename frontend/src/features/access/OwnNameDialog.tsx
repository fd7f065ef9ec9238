import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";

export function OwnNameDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const form = useForm({
    draft: "account/name",
    saved: { name },
    version: name,
    save: ({ values, headers }) => call(api.PATCH("/api/me", { body: values, headers })),
    onSaved: onClose,
    describe: () => ({ label: t("accounts.name") }),
  });

  return (
    <FormDialog label={t("account.rename")} action={t("common.save")} form={form} onClose={onClose}>
      <p className="text-muted">{t("account.renameEffect")}</p>
      <Labelled label={t("accounts.name")}>
        <TextField required maxLength={80} autoComplete="username" {...form.bind("name")} />
      </Labelled>
    </FormDialog>
  );
}
