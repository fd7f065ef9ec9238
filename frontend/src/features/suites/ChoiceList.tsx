import { Cancel01Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useRef } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { Labelled, Select } from "~/components/ui/Fields";

const MAX_CHOSEN = 10;

interface Props {
  label: string;
  /** What applies while nothing is chosen. */
  noneLabel: string;
  options: string[];
  nameOf?: (option: string) => string;
  value: string[];
  onChange: (value: string[]) => void;
}

/** Chooses several of a list that may be long. */
export function ChoiceList({ label, noneLabel, options, nameOf = String, value, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const select = useRef<HTMLSelectElement>(null);
  const isFull = value.length >= MAX_CHOSEN;
  const prompt = isFull ? t("suites.noMore", { number: MAX_CHOSEN }) : t("suites.addAnother");

  const remove = (option: string): void => {
    onChange(value.filter((other) => other !== option));
    select.current?.focus();
  };

  return (
    <div className="grid grid-cols-1 gap-1">
      <Labelled label={label}>
        <Select ref={select} value="" onChange={({ target }) => onChange([...value, target.value])}>
          <option value="">{value.length === 0 ? noneLabel : prompt}</option>
          {options
            .filter((option) => !isFull && !value.includes(option))
            .map((option) => (
              <option key={option} value={option}>
                {nameOf(option)}
              </option>
            ))}
        </Select>
      </Labelled>
      <ul className="flex flex-wrap gap-1 empty:hidden">
        {value.map((option) => (
          <li key={option} className="flex min-w-0 items-center rounded-lg border bg-card2 pl-2">
            <span className="truncate">{nameOf(option)}</span>
            <IconButton
              icon={Cancel01Icon}
              label={t("suites.removeChoice", { name: nameOf(option) })}
              onClick={() => remove(option)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
