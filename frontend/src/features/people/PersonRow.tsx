import { Link01Icon, PencilEdit02Icon, UserBlock01Icon, UserCheck01Icon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { type User, usePerson } from "~/lib/people";
import { InvitationLinkDialog } from "./InvitationLinkDialog";
import { PersonDialog } from "./PersonDialog";

export function PersonRow({ user }: { user: User }): ReactNode {
  const { t } = useTranslation();
  const me = usePerson();
  const [dialog, setDialog] = useState<"edit" | "disable">();
  const close = (): void => setDialog(undefined);
  const { id, name, role, disabled, invited } = user;
  const params = { path: { id } };

  const onError = (error: Error): void => reportFailure(t("accounts.failed", { name }), error);
  const link = useMutation({ mutationFn: () => call(api.POST("/api/users/{id}/invitation", { params })), onError });
  const enable = useMutation({
    mutationFn: () => call(api.PATCH("/api/users/{id}", { params, body: { disabled: false } })),
    onError,
  });

  const edit: Action = { label: t("accounts.edit"), icon: PencilEdit02Icon, run: () => setDialog("edit") };
  const actions: Action[] = disabled
    ? [edit, { label: t("accounts.enable"), icon: UserCheck01Icon, run: () => enable.mutate() }]
    : [
        edit,
        { label: t(invited ? "accounts.newLink" : "accounts.resetLink"), icon: Link01Icon, run: () => link.mutate() },
        { label: t("accounts.disable"), icon: UserBlock01Icon, danger: true, run: () => setDialog("disable") },
      ];

  return (
    <li className="flex items-center gap-2 border-line-subtle border-t py-3 pr-2 pl-4 first:border-t-0">
      <div className="wrap-anywhere min-w-0 flex-1">
        <p className="font-medium">{name}</p>
        <p className="flex flex-wrap items-center gap-x-2 text-muted">
          {t(`accounts.roles.${role}`)}
          {id === me.id && ` · ${t("accounts.you")}`}
          {disabled && <StatusBadge tone="idle">{t("accounts.disabled")}</StatusBadge>}
          {invited && <StatusBadge tone="warning">{t("accounts.invited")}</StatusBadge>}
        </p>
      </div>
      {(role !== "owner" || me.role === "owner") && (
        <MenuButton label={t("accounts.actionsFor", { name })} actions={actions} />
      )}
      {dialog === "edit" && <PersonDialog user={user} onClose={close} />}
      {dialog === "disable" && (
        <ConfirmDialog
          label={t("accounts.disableAsk", { name })}
          action={t("accounts.disable")}
          effect={t(id === me.id ? "accounts.disableSelfEffect" : "accounts.disableEffect")}
          run={() => call(api.DELETE("/api/users/{id}", { params }))}
          onClose={close}
        />
      )}
      {link.data?.invitationUrl && (
        <InvitationLinkDialog name={name} url={link.data.invitationUrl} onClose={link.reset} />
      )}
    </li>
  );
}
