// Describes a schedule and its times in the user's language.

import cronstrue from "cronstrue";
import i18next from "i18next";
import type { Schemas } from "~/lib/api/client";

/** Where cronstrue's name for a language is not ours. */
const CRON_LOCALES: Record<string, string> = { "zh-CN": "zh_CN", pt: "pt_BR" };

const UNITS = [
  [1440, "day"],
  [60, "hour"],
  [1, "minute"],
] as const;

export function formatInZone(time: string, timeZone: string): string {
  const options = {
    weekday: "short",
    year: "numeric",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
    timeZone,
    timeZoneName: "short",
  } as const;
  return new Intl.DateTimeFormat(i18next.language, options).format(new Date(time));
}

function describeCron(expr: string): string {
  const options = { locale: CRON_LOCALES[i18next.language] ?? i18next.language, use24HourTimeFormat: true };
  const [minute, hour, day = "*", month, weekday = "*"] = expr.split(" ");
  const describe = (...fields: unknown[]): string => cronstrue.toString(fields.join(" "), options);
  // Cron runs when either the day or the weekday matches. If one of them starts with `*`, both must match.
  if (day.startsWith("*") || weekday.startsWith("*")) {
    // Only the verbose form says "every day". Without it, "At 03:00" reads as a single time.
    const verbose = /^\d+ [\d,]+ \* \* \*$/.test(expr);
    return cronstrue.toString(expr, { ...options, verbose, logicalAndDayFields: true });
  }
  return i18next.t("jobs.either", {
    days: describe(minute, hour, day, month, "*"),
    weekdays: describe(minute, hour, "*", month, weekday),
  });
}

export function describeSchedule(schedule: Schemas["JobSchedule"], zone: string): string {
  if (schedule.kind === "once") return i18next.t("jobs.once", { time: formatInZone(schedule.run_at, zone) });
  if (schedule.kind === "interval") {
    const [size, unit] = UNITS.find(([size]) => schedule.minutes % size === 0) ?? UNITS[2];
    const format = new Intl.NumberFormat(i18next.language, { style: "unit", unit, unitDisplay: "long" });
    return i18next.t("jobs.every", { span: format.format(schedule.minutes / size) });
  }
  try {
    return describeCron(schedule.plain);
  } catch {
    // The gateway accepts some expressions that are not valid cron.
    return schedule.expr;
  }
}

/** A short date and time in the browser's time zone. */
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
