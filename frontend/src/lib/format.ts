// Formats numbers, costs and times in the user's language.

import i18next from "i18next";

/** The browser's time zone. Every screen uses it to decide where a day starts. */
export const TIMEZONE: string = Intl.DateTimeFormat().resolvedOptions().timeZone;

const HOUR = 3_600_000;

export function formatCount(count: number): string {
  return new Intl.NumberFormat(i18next.language).format(count);
}

export function formatCompact(count: number): string {
  return new Intl.NumberFormat(i18next.language, { notation: "compact", maximumSignificantDigits: 3 }).format(count);
}

export function formatPercent(share: number): string {
  return new Intl.NumberFormat(i18next.language, { style: "percent", maximumFractionDigits: 1 }).format(share);
}

export function formatCost(usd: number): string {
  const digits = usd > 0 && usd < 0.1 ? { maximumSignificantDigits: 2 } : {};
  const currency = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
  return new Intl.NumberFormat(i18next.language, { ...currency, ...digits }).format(usd);
}

/** A sum of costs, which says so if it leaves out runs whose cost is not known. */
export function formatTotalCost(usd: number | null | undefined, uncostedRuns: number): string {
  if (usd == null || (usd === 0 && uncostedRuns > 0)) return i18next.t("usage.unknownCost");
  return uncostedRuns > 0 ? i18next.t("usage.atLeast", { figure: formatCost(usd) }) : formatCost(usd);
}

function formatUnit(amount: number, unit: string): string {
  const options = { style: "unit", unit, unitDisplay: "narrow", maximumFractionDigits: 1 } as const;
  return new Intl.NumberFormat(i18next.language, options).format(amount);
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return formatUnit(ms, "millisecond");
  if (ms < 90_000) return formatUnit(ms / 1000, "second");
  if (ms < 1.5 * HOUR) return formatUnit(ms / 60_000, "minute");
  return ms < 48 * HOUR ? formatUnit(ms / HOUR, "hour") : formatUnit(ms / (24 * HOUR), "day");
}

/** A time that ticks on screen, so it has whole units. */
export function formatElapsed(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000));
  if (seconds < 90) return formatUnit(seconds, "second");
  return ms < 1.5 * HOUR ? formatUnit(Math.round(seconds / 60), "minute") : formatDuration(ms);
}

/** Such as "3 hours ago". */
export function formatAge(when: number, now: number): string {
  const format = new Intl.RelativeTimeFormat(i18next.language, { numeric: "auto" });
  const ms = Math.max(0, now - when);
  if (ms < 60_000) return format.format(0, "second");
  if (ms < HOUR) return format.format(-Math.floor(ms / 60_000), "minute");
  return ms < 48 * HOUR
    ? format.format(-Math.floor(ms / HOUR), "hour")
    : format.format(-Math.floor(ms / (24 * HOUR)), "day");
}

/** A label as a noun inside a sentence. German keeps its capital. */
export function inSentence(label: string): string {
  return i18next.language === "de" ? label : label.toLowerCase();
}

export function formatDays(days: number): string {
  return new Intl.NumberFormat(i18next.language, { style: "unit", unit: "day", unitDisplay: "long" }).format(days);
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return formatUnit(bytes, "byte");
  if (bytes >= 1e9) return formatUnit(bytes / 1e9, "gigabyte");
  return bytes < 1e6 ? formatUnit(bytes / 1e3, "kilobyte") : formatUnit(bytes / 1e6, "megabyte");
}

/** The time for today, and the date for any other day. */
export function formatTimeOrDate(when: number | string): string {
  const then = new Date(when);
  const now = new Date();
  const year = then.getFullYear() === now.getFullYear() ? undefined : "numeric";
  const options: Intl.DateTimeFormatOptions =
    then.toDateString() === now.toDateString() ? { timeStyle: "short" } : { year, month: "short", day: "numeric" };
  return new Intl.DateTimeFormat(i18next.language, options).format(then);
}

/** The date and the time, to the second. */
export function formatDateTime(when: number | string): string {
  return new Intl.DateTimeFormat(i18next.language, { dateStyle: "short", timeStyle: "medium" }).format(new Date(when));
}

/** A calendar day, which is the same in every time zone. */
export function formatDay(date: string): string {
  return new Intl.DateTimeFormat(i18next.language, { dateStyle: "medium", timeZone: "UTC" }).format(
    new Date(date.slice(0, 10)),
  );
}

/** A calendar day without its year, for a chart's axis. */
export function formatShortDay(date: string): string {
  return new Intl.DateTimeFormat(i18next.language, { month: "short", day: "numeric", timeZone: "UTC" }).format(
    new Date(date),
  );
}

export function formatTime(when: number): string {
  return new Intl.DateTimeFormat(i18next.language, { timeStyle: "short" }).format(when);
}

/** A span of time. One of whole days is given by its first day and its last. */
export function formatSpan(since: number, until: number): string {
  const isWholeDays = [since, until].every((ms) => toLocalInput(ms).endsWith("T00:00"));
  const format = new Intl.DateTimeFormat(i18next.language, {
    dateStyle: "medium",
    timeStyle: isWholeDays ? undefined : "short",
  });
  return format.formatRange(since, Math.max(since, isWholeDays ? until - 1 : until));
}

/** The value of a `datetime-local` field. */
export function toLocalInput(ms: number | undefined): string {
  return ms ? new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 16) : "";
}

/** The last millisecond of the minute in a `datetime-local` field, so that "until 8:25" includes 8:25:53. */
export function endOfMinute(typed: string): number {
  return Date.parse(typed) + 59_999;
}

/** Formats tokens with their cost, or the tokens alone when the cost is unknown. */
export function formatUsage(tokens: number, costUsd: number | null | undefined, uncostedRuns: number): string {
  const counted = formatCount(tokens);
  if (typeof costUsd === "number") {
    return i18next.t("usage.total", { tokens: counted, cost: formatTotalCost(costUsd, uncostedRuns) });
  }
  return tokens > 0 ? i18next.t("usage.unpriced", { tokens: counted }) : i18next.t("usage.unknown");
}
