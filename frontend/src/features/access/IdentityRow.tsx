import { Delete02Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { IconButton } from "~/components/ui/Button";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatTimeOrDate } from "~/lib/format";

/** A passkey or a linked account. */
export function IdentityRow({ identity, name }: { identity: Schemas["Identity"]; name: string }): ReactNode {
  const { t } = useTranslation();
  const [isRemoving, setRemoving] = useState(false);
  const { id, kind, linkedAt } = identity;

  return (
    <SettingsRow label={name} description={t("account.added", { when: formatTimeOrDate(linkedAt) })}>
      <IconButton icon={Delete02Icon} label={t("account.removeNamed", { name })} onClick={() => setRemoving(true)} />
      {isRemoving && (
        <ConfirmDialog
          label={t("account.removeAsk", { name })}
          action={t("common.remove")}
          effect={t(`account.removeEffects.${kind === "telegram" || kind === "discord" ? "bot" : kind}`)}
          run={() => call(api.DELETE("/api/me/identities/{id}", { params: { path: { id } } }))}
          onClose={() => setRemoving(false)}
        />
      )}
    </SettingsRow>
  );
}
