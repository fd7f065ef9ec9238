import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select } from "./Fields";

interface Props {
  /** Without one, it is the first. It stays in the list after it has been removed. */
  value?: string | null;
  backends: { id: string }[];
  onChange: (id: string) => void;
}

export function BackendSelect({ value, backends, onChange }: Props): ReactNode {
  const [{ t }, ids] = [useTranslation(), backends.map(({ id }) => id)];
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
