import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { toLocalInput } from "~/lib/format";
import { previewQuery } from "./queries";
import { SchedulePicker } from "./SchedulePicker";
import { describeSchedule, formatInZone } from "./scheduleText";
import { editableText, readSchedule, type SimpleSchedule, writeSchedule } from "./simpleSchedule";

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

const KINDS = ["weekly", "monthly", "interval", "once", "text"] as const;
type Kind = (typeof KINDS)[number];

/** What a kind begins with. It keeps the time of day, if there was one. */
function startOf(kind: SimpleSchedule["kind"], time: string): SimpleSchedule {
  if (kind === "interval") return { kind, amount: 1, unit: "h" };
  if (kind === "once") return { kind, at: `${toLocalInput(Date.now() + 86_400_000).slice(0, 10)}T${time}` };
  return kind === "monthly" ? { kind, day: 1, time } : { kind, weekdays: [1, 2, 3, 4, 5], time };
}

interface Props {
  schedule: string;
  timezone: string;
  hasFixedZone: boolean;
  onChange: (change: { schedule?: string; timezone?: string }) => void;
}

export function ScheduleFields({ schedule, timezone, hasFixedZone, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const zones = useId();
  const { data, error, isPlaceholderData } = useQuery({
    ...previewQuery(schedule, timezone),
    placeholderData: keepPreviousData,
  });
  const simple = readSchedule(schedule);
  const [isTyping, setTyping] = useState(!simple);
  const picked = isTyping ? undefined : simple;
  // A look at another kind loses nothing, because each remembers what it last held.
  const [earlier, setEarlier] = useState<Partial<Record<Kind, string>>>({});

  const choose = (kind: Kind): void => {
    setEarlier({ ...earlier, [picked?.kind ?? "text"]: schedule });
    setTyping(kind === "text");
    if (kind === "text") {
      onChange({ schedule: earlier.text ?? schedule });
      return;
    }

    // A phrase is shown as the server has understood it.
    const understood =
      data && !isPlaceholderData ? readSchedule(editableText(data.schedule, data.timezone)) : undefined;
    const current = simple ?? understood;
    const fresh = writeSchedule(startOf(kind, current && "time" in current ? current.time : "09:00"));
    onChange({ schedule: current?.kind === kind ? writeSchedule(current) : (earlier[kind] ?? fresh) });
  };

  const written = (
    <>
      <div className="col-span-2">
        <Labelled label={t("jobs.fields.schedule")}>
          <TextField
            required
            spellCheck={false}
            placeholder={t("jobs.example")}
            value={schedule}
            onFocus={({ target }) => {
              setTyping(true);
              if (simple) target.select();
            }}
            onChange={({ target }) => onChange({ schedule: target.value })}
          />
        </Labelled>
        <p className="mt-1 text-muted text-xs">{t("jobs.forms")}</p>
      </div>
      <Labelled label={t("jobs.fields.preset")}>
        <Select
          value={Object.values(PRESETS).find((preset) => preset === schedule) ?? ""}
          onChange={({ target }) => {
            setTyping(true);
            onChange({ schedule: target.value });
          }}
        >
          {(Object.keys(PRESETS) as (keyof typeof PRESETS)[]).map((name) => (
            <option key={name} value={PRESETS[name]}>
              {t(`jobs.presets.${name}`)}
            </option>
          ))}
          <option value="">{t("jobs.presets.own")}</option>
        </Select>
      </Labelled>
    </>
  );

  return (
    <>
      <div className="grid justify-items-start gap-1">
        <p className="text-muted">{t("jobs.picker.title")}</p>
        <SegmentedControl
          label={t("jobs.picker.title")}
          choices={KINDS.map((kind) => [kind, t(`jobs.picker.kinds.${kind}`)])}
          value={picked?.kind ?? "text"}
          onChange={choose}
        />
      </div>
      <div className="grid grid-cols-2 gap-3">
        {picked ? (
          <SchedulePicker schedule={picked} onChange={(next) => onChange({ schedule: writeSchedule(next) })} />
        ) : (
          written
        )}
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
      <div
        role="status"
        aria-label={t("jobs.nextTimes")}
        className="wrap-anywhere min-h-36 rounded-lg border border-line-subtle p-3"
      >
        {error
          ? schedule.trim() && <p className="text-danger">{error.message}</p>
          : data && (
              <>
                <p className="mb-1 font-medium">{describeSchedule(data.schedule, data.timezone)}</p>
                <ol className="font-mono text-muted text-xs leading-5">
                  {data.next.map((time) => (
                    <li key={time}>{formatInZone(time, data.timezone)}</li>
                  ))}
                </ol>
              </>
            )}
      </div>
    </>
  );
}
