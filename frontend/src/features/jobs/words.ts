// A schedule and its times in the interface's language.

import cronstrue from "cronstrue";
import "cronstrue/locales/zh_CN";
import i18next from "i18next";
import type { Schemas } from "~/lib/api";

const UNITS = [
  [1440, "day"],
  [60, "hour"],
  [1, "minute"],
] as const;

export function timeIn(time: string, timeZone: string): string {
  const [long, two] = [{ weekday: "short", year: "numeric", month: "short", day: "numeric" }, "2-digit"] as const;
  const options = { ...long, hour: two, minute: two, hourCycle: "h23", timeZone, timeZoneName: "short" } as const;
  return new Intl.DateTimeFormat(i18next.language, options).format(new Date(time));
}

function cronInWords(expr: string): string {
  const options = { locale: i18next.language.startsWith("zh") ? "zh_CN" : "en", use24HourTimeFormat: true };
  const [minute, hour, day = "*", month, weekday = "*"] = expr.split(" ");
  const say = (...fields: unknown[]): string => cronstrue.toString(fields.join(" "), options);
  // Cron takes the day or the weekday, unless one of them begins with a star.
  if (day.startsWith("*") || weekday.startsWith("*"))
    return cronstrue.toString(expr, { ...options, logicalAndDayFields: true });
  return i18next.t("jobs.either", {
    days: say(minute, hour, day, month, "*"),
    weekdays: say(minute, hour, "*", month, weekday),
  });
}

export function inWords(schedule: Schemas["JobSchedule"], zone: string): string {
  if (schedule.kind === "once") return i18next.t("jobs.once", { time: timeIn(schedule.run_at, zone) });
  if (schedule.kind === "interval") {
    const [size, unit] = UNITS.find(([size]) => schedule.minutes % size === 0) ?? UNITS[2];
    const format = new Intl.NumberFormat(i18next.language, { style: "unit", unit, unitDisplay: "long" });
    return i18next.t("jobs.every", { span: format.format(schedule.minutes / size) });
  }
  try {
    return cronInWords(schedule.plain);
  } catch {
    // The gateway takes some that are not cron's.
    return schedule.expr;
  }
}

/** In the reader's own zone. */
export function shortTime(time: string): string {
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const options = {
    year,
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  } as const;
  return new Intl.DateTimeFormat(i18next.language, options).format(new Date(time));
}
