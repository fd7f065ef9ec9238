import { Add01Icon, Delete02Icon } from "@hugeicons/core-free-icons";
import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { Select, TextField } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";

type Filter = Schemas["PayloadFilter"];

const TESTS = ["equals", "differs", "contains", "matches", "exists"] as const;

export function describeFilter({ path, test, value }: Filter): string {
  return [path, i18next.t(`triggers.tests.${test}`), test !== "exists" && `“${value}”`].filter(Boolean).join(" ");
}

interface Props {
  filters: Filter[];
  /** Shown in an empty row. */
  example: { path: string; value: string };
  onChange: (filters: Filter[]) => void;
}

export function FilterFields({ filters, example, onChange }: Props): ReactNode {
  const { t } = useTranslation();

  const row = (filter: Filter, index: number): ReactNode => {
    const set = (change: Partial<Filter>): void =>
      onChange(filters.map((other, at) => (at === index ? { ...filter, ...change } : other)));
    return (
      <div key={index} className="flex flex-wrap items-center gap-2">
        <TextField
          required
          aria-label={t("triggers.filter.path")}
          placeholder={example.path}
          className="min-w-32 flex-1 font-mono"
          value={filter.path}
          onChange={({ target }) => set({ path: target.value })}
        />
        <Select
          aria-label={t("triggers.filter.test")}
          value={filter.test}
          onChange={({ target }) => set({ test: TESTS[target.selectedIndex] })}
        >
          {TESTS.map((test) => (
            <option key={test} value={test}>
              {t(`triggers.tests.${test}`)}
            </option>
          ))}
        </Select>
        {filter.test !== "exists" && (
          <TextField
            aria-label={t("triggers.filter.value")}
            placeholder={example.value}
            className="min-w-32 flex-1"
            value={filter.value}
            onChange={({ target }) => set({ value: target.value })}
          />
        )}
        <IconButton
          icon={Delete02Icon}
          label={t("triggers.filter.remove")}
          onClick={() => onChange(filters.filter((_, at) => at !== index))}
        />
      </div>
    );
  };

  return (
    <div className="grid grid-cols-1 gap-2">
      {filters.length > 0 && <p className="text-muted">{t("triggers.fields.filters")}</p>}
      {filters.map(row)}
      <Button
        icon={Add01Icon}
        className="justify-self-start"
        onClick={() => onChange([...filters, { path: "", test: "equals", value: "" }])}
      >
        {t("triggers.filter.add")}
      </Button>
    </div>
  );
}
