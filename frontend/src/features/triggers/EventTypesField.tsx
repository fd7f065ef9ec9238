import { useQuery } from "@tanstack/react-query";
import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Checkbox, Labelled, Select } from "~/components/ui/Fields";
import { eventTypesQuery } from "./queries";

const COMMON = {
  "run.completed": "turnCompleted",
  "run.failed": "turnFailed",
  "approval.requested": "approvalRequested",
  "task.created": "cardCreated",
  "task.moved": "cardMoved",
  "dispatch.ended": "dispatchEnded",
} as const;

/** The common types have a name in words. */
export function eventTypeName(type: string): string {
  return type in COMMON ? i18next.t(`triggers.events.${COMMON[type as keyof typeof COMMON]}`) : type;
}

export function EventTypesField({
  value,
  onChange,
}: {
  value: string[];
  onChange: (types: string[]) => void;
}): ReactNode {
  const { t } = useTranslation();
  const offered = useQuery(eventTypesQuery).data ?? [];
  const shown = [...new Set([...Object.keys(COMMON), ...value])];
  const groups = offered.map((type) => `${type.split(".")[0]}.*`);
  const others = [...new Set([...groups, ...offered])].filter((type) => !shown.includes(type)).sort();

  return (
    <fieldset className="grid grid-cols-1 gap-2">
      <legend className="mb-1 text-muted">{t("triggers.fields.eventTypes")}</legend>
      <div className="grid grid-cols-1 gap-x-3 sm:grid-cols-2">
        {shown.map((type) => (
          <Checkbox
            key={type}
            label={eventTypeName(type)}
            checked={value.includes(type)}
            onChange={(isOn) => onChange(isOn ? [...value, type] : value.filter((other) => other !== type))}
          />
        ))}
      </div>
      <Labelled label={t("triggers.otherEvent")}>
        <Select value="" onChange={({ target }) => onChange([...value, target.value])}>
          <option value="" />
          {others.map((type) => (
            <option key={type}>{type}</option>
          ))}
        </Select>
      </Labelled>
    </fieldset>
  );
}
