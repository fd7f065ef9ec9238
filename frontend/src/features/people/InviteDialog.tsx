import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, Labelled, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import type { Role } from "~/lib/people";
import { RoleField } from "./RoleField";

interface Props {
  onAdded: (added: Schemas["OneUser"]) => void;
  onClose: () => void;
}

export function InviteDialog({ onAdded, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  // It stays out of the draft, which is stored in the browser.
  const [password, setPassword] = useState("");
  const form = useForm({
    draft: "user/new",
    saved: { name: "", role: "member" as Role, hasPassword: false },
    save: ({ values: { name, role, hasPassword }, headers }) =>
      call(api.POST("/api/users", { body: { name, role, password: hasPassword ? password : undefined }, headers })),
    onSaved: (added) => {
      onClose();
      if (added) onAdded(added);
    },
  });
  const { role, hasPassword } = form.values;

  return (
    <FormDialog
      label={t("accounts.invite")}
      action={t(hasPassword ? "accounts.add" : "accounts.makeLink")}
      form={form}
      onClose={onClose}
    >
      <Labelled label={t("accounts.name")}>
        <TextField required maxLength={80} autoComplete="off" {...form.bind("name")} />
      </Labelled>
      <RoleField role={role} onChange={(role) => form.set({ role })} />
      <Checkbox
        label={t("accounts.withPassword")}
        checked={hasPassword}
        onChange={(hasPassword) => form.set({ hasPassword })}
      />
      {hasPassword && (
        <Labelled label={t("accounts.theirPassword")}>
          <TextField
            type="password"
            required
            minLength={8}
            autoComplete="new-password"
            value={password}
            onChange={({ target }) => setPassword(target.value)}
          />
        </Labelled>
      )}
    </FormDialog>
  );
}
