import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select } from "~/components/ui/Fields";
import type { Confinement } from "~/lib/modes";
import { usePerson } from "~/lib/people";

interface Props {
  /** Defaults to the first backend. A removed backend stays in the list while it is selected. */
  value?: string | null;
  backends: { id: string; confinement?: Confinement }[];
  onChange: (id: string) => void;
}

export function BackendSelect({ value, backends, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const { isAdmin } = usePerson();
  const refused = backends.filter(({ confinement }) => !isAdmin && confinement === "refused").map(({ id }) => id);
  const ids = backends.map(({ id }) => id);
  return (
    <Labelled label={t("backends.one")}>
      <Select value={value || ids[0]} onChange={({ target }) => onChange(target.value)}>
        {[...new Set([...ids, value].filter(Boolean))].map((id) => (
          <option key={id} disabled={refused.includes(id ?? "")}>
            {id}
          </option>
        ))}
      </Select>
    </Labelled>
  );
}
