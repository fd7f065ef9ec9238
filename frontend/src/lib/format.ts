// Figures and times, in the reader's language.

import i18next from "i18next";

/** The browser's, in which every screen counts its days. */
export const TIMEZONE: string = Intl.DateTimeFormat().resolvedOptions().timeZone;

const HOUR = 3_600_000;

export function formatCount(count: number): string {
  return new Intl.NumberFormat(i18next.language).format(count);
}

export function formatCompact(count: number): string {
  return new Intl.NumberFormat(i18next.language, { notation: "compact", maximumSignificantDigits: 3 }).format(count);
}

export function formatShare(share: number): string {
  return new Intl.NumberFormat(i18next.language, { style: "percent", maximumFractionDigits: 1 }).format(share);
}

export function formatCost(usd: number): string {
  const digits = usd > 0 && usd < 0.1 ? { maximumSignificantDigits: 2 } : {};
  const currency = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
  return new Intl.NumberFormat(i18next.language, { ...currency, ...digits }).format(usd);
}

/** A sum of costs, which says so if it leaves out runs whose cost is not known. */
export function formatTotal(usd: number | null | undefined, uncostedRuns: number): string {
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

export function formatSize(bytes: number): string {
  if (bytes < 1000) return formatUnit(bytes, "byte");
  if (bytes >= 1e9) return formatUnit(bytes / 1e9, "gigabyte");
  return bytes < 1e6 ? formatUnit(bytes / 1e3, "kilobyte") : formatUnit(bytes / 1e6, "megabyte");
}

/** The time for today, and the date for any other day. */
export function formatWhen(when: number | string): string {
  const [then, now] = [new Date(when), new Date()];
  const year = then.getFullYear() === now.getFullYear() ? undefined : "numeric";
  const options: Intl.DateTimeFormatOptions =
    then.toDateString() === now.toDateString() ? { timeStyle: "short" } : { year, month: "short", day: "numeric" };
  return new Intl.DateTimeFormat(i18next.language, options).format(then);
}

/** To the second. */
export function formatMoment(when: number | string): string {
  return new Intl.DateTimeFormat(i18next.language, { dateStyle: "short", timeStyle: "medium" }).format(new Date(when));
}

/** A calendar day, which is the same in every time zone. */
export function formatDay(date: string): string {
  return new Intl.DateTimeFormat(i18next.language, { dateStyle: "medium", timeZone: "UTC" }).format(
    new Date(date.slice(0, 10)),
  );
}

/** The same without its year, for an axis. */
export function formatShortDay(date: string): string {
  return new Intl.DateTimeFormat(i18next.language, { month: "short", day: "numeric", timeZone: "UTC" }).format(
    new Date(date),
  );
}

export function formatClock(when: number): string {
  return new Intl.DateTimeFormat(i18next.language, { timeStyle: "short" }).format(when);
}

/** The value of a `datetime-local` field. */
export function toLocalInput(ms: number | undefined): string {
  return ms ? new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 16) : "";
}

/** The last instant of the minute in such a field, so that "to 8:25" has 8:25:53. */
export function endOfMinute(typed: string): number {
  return Date.parse(typed) + 59_999;
}

/** Of Markdown, without its marks. */
export function lastLine(text: string): string {
  const said = text.replace(/```\s*$/, "").trimEnd();
  const marked = said.slice(Math.max(said.lastIndexOf("\n") + 1, said.length - 1000));
  const line = marked.replace(/\[([^\]]*)\]\([^)]*\)|^\s*(?:[-*>]|#+) |\*\*|`/g, "$1");
  return line.length > 120 ? `…${[...line.slice(-240)].slice(-100).join("")}` : line;
}

/** Tokens are known even where their price is not. */
export function formatUsage(tokens: number, costUsd: number | null | undefined, uncostedRuns: number): string {
  const counted = formatCount(tokens);
  if (typeof costUsd === "number")
    return i18next.t("usage.total", { tokens: counted, cost: formatTotal(costUsd, uncostedRuns) });
  return tokens > 0 ? i18next.t("usage.unpriced", { tokens: counted }) : i18next.t("usage.unknown");
}
