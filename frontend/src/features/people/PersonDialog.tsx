import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { loginQuery, type User, usePerson } from "~/lib/people";
import { RoleField } from "./RoleField";

export function PersonDialog({ user: { id, name, role }, onClose }: { user: User; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const isSelf = usePerson().id === id;
  const provider = useQuery(loginQuery).data?.singleSignOn;
  const form = useForm({
    draft: `user/${id}`,
    saved: { name, role },
    version: `${role} ${name}`,
    save: ({ changes, headers }) =>
      call(api.PATCH("/api/users/{id}", { params: { path: { id } }, body: changes, headers })),
    onSaved: onClose,
    describe: (field) => ({
      label: t(`accounts.${field}`),
      text: field === "role" ? t(`accounts.roles.${role}`) : name,
    }),
  });
  const isRoleChanged = form.values.role !== role;

  return (
    <FormDialog label={t("accounts.editNamed", { name })} action={t("common.save")} form={form} onClose={onClose}>
      <Labelled label={t("accounts.name")}>
        <TextField required maxLength={80} autoComplete="off" {...form.bind("name")} />
      </Labelled>
      <RoleField role={form.values.role} onChange={(role) => form.set({ role })} />
      {isRoleChanged && isSelf && <p className="text-warning">{t("accounts.ownRole")}</p>}
      {isRoleChanged && provider && form.values.role !== "owner" && (
        <p className="text-muted">{t("accounts.roleFromProvider", { provider })}</p>
      )}
    </FormDialog>
  );
}
