// The schedules that the picker can show, to and from the text that the server takes.

import type { Schemas } from "~/lib/api/client";

export type SimpleSchedule =
  /** Sunday is 0. */
  | { kind: "weekly"; weekdays: number[]; time: string }
  | { kind: "monthly"; day: number; time: string }
  | { kind: "interval"; amount: number; unit: keyof typeof UNIT_MINUTES }
  /** As a `datetime-local` field has it. */
  | { kind: "once"; at: string };

export const UNIT_MINUTES = { m: 1, h: 60, d: 1440 } as const;

const EVERY_DAY = [0, 1, 2, 3, 4, 5, 6];
const DAY_NAMES = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

function readWeekdays(field: string): number[] | undefined {
  if (field === "*") return EVERY_DAY;
  const numbered = field.replace(/[a-z]{3}/g, (name) => String(DAY_NAMES.indexOf(name)));
  const days = new Set<number>();
  for (const part of numbered.split(",")) {
    const [, first, last = first] = /^([0-7])(?:-([0-7]))?$/.exec(part) ?? [];
    if (!first || Number(first) > Number(last)) return undefined;
    for (let day = Number(first); day <= Number(last); day += 1) days.add(day % 7);
  }
  return [...days].sort();
}

/** Undefined if the picker could not show it exactly. */
export function readSchedule(written: string): SimpleSchedule | undefined {
  const text = written.trim().toLowerCase().replace(/\s+/g, " ");

  const [, date, clock] = /^(\d{4}-\d\d-\d\d)[ t](\d\d:\d\d)$/.exec(text) ?? [];
  if (date) return { kind: "once", at: `${date}T${clock}` };

  const [, amount, unit] = /^every (\d+)([mhd])$/.exec(text) ?? [];
  if (amount) return { kind: "interval", amount: Number(amount), unit: unit as keyof typeof UNIT_MINUTES };

  const [, minute, hour, day, weekday] = /^([0-5]?\d) ([01]?\d|2[0-3]) (\*|\d\d?) \* (\S+)$/.exec(text) ?? [];
  if (!minute || !hour || !weekday) return undefined;
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (day !== "*") {
    return weekday === "*" && Number(day) >= 1 && Number(day) <= 31
      ? { kind: "monthly", day: Number(day), time }
      : undefined;
  }
  const weekdays = readWeekdays(weekday);
  return weekdays && { kind: "weekly", weekdays, time };
}

export function writeSchedule(schedule: SimpleSchedule): string {
  if (schedule.kind === "once") return schedule.at.replace("T", " ");
  if (schedule.kind === "interval") return `every ${schedule.amount}${schedule.unit}`;

  const clock = schedule.time.split(":").map(Number).reverse().join(" ");
  if (schedule.kind === "monthly") return `${clock} ${schedule.day} * *`;
  const days = schedule.weekdays.toSorted().join();
  return `${clock} * * ${{ [EVERY_DAY.join()]: "*", "1,2,3,4,5": "1-5" }[days] ?? days}`;
}

/** A saved schedule in its simplest words: "every 2d" for 2880 minutes, and a single time as `timeZone` has it. */
export function editableText(schedule: Schemas["JobSchedule"], timeZone: string): string {
  if (schedule.kind === "cron") return schedule.expr;
  // Swedish writes dates as ISO 8601 does.
  if (schedule.kind === "once") return new Date(schedule.run_at).toLocaleString("sv-SE", { timeZone }).slice(0, 16);
  const unit = (["d", "h"] as const).find((unit) => schedule.minutes % UNIT_MINUTES[unit] === 0) ?? "m";
  return writeSchedule({ kind: "interval", amount: schedule.minutes / UNIT_MINUTES[unit], unit });
}
