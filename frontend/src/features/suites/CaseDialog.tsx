import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ChecksEditor } from "~/components/domain/checks/ChecksEditor";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";

export function CaseDialog({ saved, onClose }: { saved: Schemas["Case"]; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const { id, name, checks, version, sessionKey } = saved;

  const form = useForm({
    draft: `case/${id}`,
    about: sessionKey,
    saved: { name, checks },
    version,
    save: ({ changes, headers }) =>
      call(api.PATCH("/api/cases/{id}", { params: { path: { id } }, headers, body: { ...changes, version } })),
    onSaved: onClose,
    describe: (field) =>
      field === "name"
        ? { label: t("suites.fields.name") }
        : { label: t("caseChecks.title"), text: t("suites.checkCount", { count: checks.length }) },
  });

  return (
    <FormDialog label={t("suites.editCase")} action={t("common.save")} form={form} onClose={onClose}>
      <Labelled label={t("suites.fields.name")}>
        <TextField required autoComplete="off" {...form.bind("name")} />
      </Labelled>
      <ChecksEditor value={form.values.checks} onChange={(checks) => form.set({ checks })} />
    </FormDialog>
  );
}
