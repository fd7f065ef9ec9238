import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select } from "~/components/ui/Fields";
import { type Role, usePerson } from "~/lib/people";

const ROLES = ["viewer", "member", "admin", "owner"] as const;

export function RoleField({ role, onChange }: { role: Role; onChange: (role: Role) => void }): ReactNode {
  const { t } = useTranslation();
  const isOwner = usePerson().role === "owner";
  return (
    <div className="grid grid-cols-1 gap-1">
      <Labelled label={t("accounts.role")}>
        <Select value={role} onChange={({ target }) => onChange(target.value as Role)}>
          {ROLES.filter((offered) => isOwner || offered !== "owner").map((offered) => (
            <option key={offered} value={offered}>
              {t(`accounts.roles.${offered}`)}
            </option>
          ))}
        </Select>
      </Labelled>
      <p className="text-muted text-xs">{t(`accounts.rights.${role}`)}</p>
    </div>
  );
}
