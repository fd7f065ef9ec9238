import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { LOGIN_KEY, refresh } from "~/lib/api/queries";
import { usePerson } from "~/lib/people";

export type PasswordAction = "set" | "change" | "remove";

export function PasswordDialog({ action, onClose }: { action: PasswordAction; onClose: () => void }): ReactNode {
  const { t } = useTranslation();

  const setEffect = t(usePerson().hasPeople ? "security.setOwnEffect" : "security.setEffect");

  const save = useMutation({
    mutationFn: async (field: (name: string) => string) => {
      if (field("password") !== field("repeat")) throw new Error(t("security.mismatch"));
      const body = { password: field("password") || null, currentPassword: field("current") || null };
      await call(api.POST("/api/auth/password", { body }));
    },
    onSuccess: onClose,
    onSettled: () => refresh(LOGIN_KEY),
  });

  const field = (name: string, label: string): ReactNode => (
    <Labelled label={label}>
      <TextField
        name={name}
        type="password"
        required
        minLength={name === "current" ? 1 : 8}
        autoComplete={name === "current" ? "current-password" : "new-password"}
      />
    </Labelled>
  );

  return (
    <FormDialog
      label={t(`security.${action}`)}
      action={action === "remove" ? t("common.remove") : t("common.save")}
      danger={action === "remove"}
      busy={save.isPending}
      error={save.error}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <p className="text-muted">{action === "remove" ? t("security.removeEffect") : setEffect}</p>
      {action !== "set" && field("current", t("security.current"))}
      {action !== "remove" && field("password", t("security.new"))}
      {action !== "remove" && field("repeat", t("security.repeat"))}
    </FormDialog>
  );
}
