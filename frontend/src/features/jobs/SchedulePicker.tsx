import { type ComponentProps, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { DateField } from "~/components/ui/DateField";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { type SimpleSchedule, UNIT_MINUTES } from "./simpleSchedule";

const MONDAY_FIRST = [1, 2, 3, 4, 5, 6, 0];
const UNITS = Object.keys(UNIT_MINUTES) as (keyof typeof UNIT_MINUTES)[];

/** Reports only valid values, and shows what is half typed until the focus leaves. */
function ValidField({
  value,
  onValid,
  ...input
}: ComponentProps<"input"> & { onValid: (value: string) => void }): ReactNode {
  const [typed, setTyped] = useState<string>();
  return (
    <TextField
      {...input}
      required
      value={typed ?? value}
      onBlur={() => setTyped(undefined)}
      onChange={({ target }) => {
        setTyped(target.value);
        if (target.validity.valid) onValid(target.value);
      }}
    />
  );
}

function Weekdays({ days, onChange }: { days: number[]; onChange: (days: number[]) => void }): ReactNode {
  const { t, i18n } = useTranslation();
  // 1 January 2023 was a Sunday.
  const name = (day: number, weekday: "short" | "long"): string =>
    new Intl.DateTimeFormat(i18n.language, { weekday }).format(new Date(2023, 0, 1 + day));
  const toggle = (day: number): void => {
    if (!days.includes(day)) onChange([...days, day]);
    else if (days.length > 1) onChange(days.filter((other) => other !== day));
  };

  return (
    <fieldset className="col-span-2 min-w-0">
      <legend className="mb-1 text-muted">{t("jobs.picker.days")}</legend>
      <div className="grid grid-cols-7 gap-1">
        {MONDAY_FIRST.map((day) => (
          <label
            key={day}
            className="relative grid h-8 pointer-coarse:h-10 place-items-center rounded-lg border text-muted outline-focus has-checked:border-text has-checked:bg-text has-checked:font-medium has-checked:text-bg has-focus-visible:outline-2"
          >
            <input
              type="checkbox"
              aria-label={name(day, "long")}
              checked={days.includes(day)}
              onChange={() => toggle(day)}
              className="absolute inset-0 size-full cursor-pointer opacity-0"
            />
            {name(day, "short")}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

/** The fields of a simple schedule. Place it in a grid of two columns. */
export function SchedulePicker({
  schedule,
  onChange,
}: {
  schedule: SimpleSchedule;
  onChange: (schedule: SimpleSchedule) => void;
}): ReactNode {
  const { t } = useTranslation();

  if (schedule.kind === "once") {
    return (
      <Labelled label={t("jobs.picker.when")}>
        <DateField
          required
          type="datetime-local"
          value={schedule.at}
          onChange={(at) => {
            if (at) onChange({ ...schedule, at });
          }}
        />
      </Labelled>
    );
  }

  if (schedule.kind === "interval") {
    return (
      <>
        <Labelled label={t("jobs.picker.every")}>
          <ValidField
            type="number"
            min={1}
            max={999_999}
            value={schedule.amount}
            onValid={(amount) => onChange({ ...schedule, amount: Number(amount) })}
          />
        </Labelled>
        <Labelled label={t("jobs.picker.unit")}>
          <Select
            value={schedule.unit}
            onChange={({ target }) => onChange({ ...schedule, unit: UNITS[target.selectedIndex] ?? "m" })}
          >
            {UNITS.map((unit) => (
              <option key={unit} value={unit}>
                {t(`jobs.picker.units.${unit}`)}
              </option>
            ))}
          </Select>
        </Labelled>
      </>
    );
  }

  return (
    <>
      {schedule.kind === "weekly" ? (
        <Weekdays days={schedule.weekdays} onChange={(weekdays) => onChange({ ...schedule, weekdays })} />
      ) : (
        <Labelled label={t("jobs.picker.dayOfMonth")}>
          <ValidField
            type="number"
            min={1}
            max={31}
            value={schedule.day}
            onValid={(day) => onChange({ ...schedule, day: Number(day) })}
          />
        </Labelled>
      )}
      <Labelled label={t("jobs.picker.time")}>
        <ValidField type="time" value={schedule.time} onValid={(time) => onChange({ ...schedule, time })} />
      </Labelled>
      {schedule.kind === "monthly" && schedule.day > 28 && (
        <p className="order-last col-span-2 text-warning text-xs">{t("jobs.picker.shortMonths")}</p>
      )}
    </>
  );
}
