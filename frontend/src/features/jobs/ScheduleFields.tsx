import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { previewQuery } from "./queries";
import { describeSchedule, formatInZone } from "./scheduleText";

const PRESETS = {
  fiveMinutes: "*/5 * * * *",
  quarterHour: "*/15 * * * *",
  hourly: "0 * * * *",
  sixHours: "0 */6 * * *",
  twelveHours: "0 */12 * * *",
  daily: "0 0 * * *",
  mondays: "0 9 * * 1",
  monthly: "0 0 1 * *",
} as const;

interface Props {
  schedule: string;
  timezone: string;
  hasFixedZone: boolean;
  onChange: (change: { schedule?: string; timezone?: string }) => void;
}

export function ScheduleFields({ schedule, timezone, hasFixedZone, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const zones = useId();
  const { data, error } = useQuery({ ...previewQuery(schedule, timezone), placeholderData: keepPreviousData });

  return (
    <>
      <div className="grid gap-3 sm:grid-cols-2">
        <Labelled label={t("jobs.fields.preset")}>
          <Select
            value={Object.values(PRESETS).find((preset) => preset === schedule) ?? ""}
            onChange={({ target }) => onChange({ schedule: target.value })}
          >
            {(Object.keys(PRESETS) as (keyof typeof PRESETS)[]).map((name) => (
              <option key={name} value={PRESETS[name]}>
                {t(`jobs.presets.${name}`)}
              </option>
            ))}
            <option value="">{t("jobs.presets.own")}</option>
          </Select>
        </Labelled>
        <Labelled label={t("jobs.fields.timezone")}>
          <TextField
            list={zones}
            required
            disabled={hasFixedZone}
            value={timezone}
            onChange={({ target }) => onChange({ timezone: target.value })}
          />
        </Labelled>
      </div>
      <datalist id={zones}>
        {["UTC", ...Intl.supportedValuesOf("timeZone").filter((zone) => zone !== "UTC")].map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <Labelled label={t("jobs.fields.schedule")}>
        <TextField
          required
          spellCheck={false}
          className="font-mono"
          placeholder="0 9 * * MON-FRI · every 30m · 2030-01-31 09:00"
          value={schedule}
          onChange={({ target }) => onChange({ schedule: target.value })}
        />
      </Labelled>
      <div
        role="status"
        aria-label={t("jobs.nextTimes")}
        className="wrap-anywhere min-h-36 rounded-lg border border-line-subtle p-3"
      >
        {error ? (
          <p className={schedule.trim() ? "text-danger" : "text-muted"}>
            {schedule.trim() ? error.message : t("jobs.forms")}
          </p>
        ) : (
          data && (
            <>
              <p className="mb-1 font-medium">{describeSchedule(data.schedule, data.timezone)}</p>
              <ol className="font-mono text-muted text-xs leading-5">
                {data.next.map((time) => (
                  <li key={time}>{formatInZone(time, data.timezone)}</li>
                ))}
              </ol>
            </>
          )
        )}
      </div>
    </>
  );
}
