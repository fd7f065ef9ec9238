import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Select } from "~/components/ui/Fields";

interface Props extends Omit<ComponentProps<"select">, "onChange"> {
  /** Empty for the default. A model that its backend has dropped stays in the list while it is selected. */
  value: string;
  models: string[];
  onChange: (model: string) => void;
}

export function ModelSelect({ value, models, onChange, ...rest }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <Select value={value} onChange={({ target }) => onChange(target.value)} {...rest}>
      <option value="">{t("common.autoModel")}</option>
      {[...new Set([...models, value].filter(Boolean))].map((model) => (
        <option key={model}>{model}</option>
      ))}
    </Select>
  );
}
