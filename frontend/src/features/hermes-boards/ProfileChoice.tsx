import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select } from "~/components/ui/Fields";

interface Props {
  profiles: string[];
  /** Empty for none. */
  value: string;
  disabled?: boolean;
  onChange: (profile: string) => void;
}

/** The profile that Hermes runs a card with. */
export function ProfileChoice({ profiles, value, disabled, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="grid grid-cols-1 gap-1">
      <Labelled label={t("tasks.fields.assignee")}>
        <Select value={value} disabled={disabled} onChange={(event) => onChange(event.target.value)}>
          <option value="">{t("hermesBoards.nobody")}</option>
          {[...new Set([...profiles, value])].filter(Boolean).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Labelled>
      <p className="text-muted text-xs">{t("hermesBoards.runsUnconfined")}</p>
    </div>
  );
}
