import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select } from "~/components/ui/Fields";

interface Props {
  /** Defaults to the first backend. A removed backend stays in the list while it is selected. */
  value?: string | null;
  backends: { id: string }[];
  onChange: (id: string) => void;
}

export function BackendSelect({ value, backends, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const ids = backends.map(({ id }) => id);
  return (
    <Labelled label={t("backends.one")}>
      <Select value={value || ids[0]} onChange={({ target }) => onChange(target.value)}>
        {[...new Set([...ids, value].filter(Boolean))].map((id) => (
          <option key={id}>{id}</option>
        ))}
      </Select>
    </Labelled>
  );
}
