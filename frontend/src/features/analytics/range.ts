// What Analytics shows, as its address says it. Each level down adds one parameter.

import { toLocalInput } from "~/lib/format";

export interface AnalyticsSearch {
  /** The latest days, today included. */
  days?: number;
  from?: string;
  to?: string;
  day?: string;
  /** When the hour begins, in milliseconds. */
  hour?: number;
  /** The id of a chat, card, crew, mission or job. */
  work?: string;
  turn?: string;
  /** The id of the only person whose turns are counted. */
  user?: string;
}

/** A number of the latest days, or the first day and the last. */
export type Range = number | { from: string; to: string };

export const HOUR_MS = 3_600_000;

export function rangeOf({ days, from, to }: AnalyticsSearch): Range {
  const first = from ?? to;
  return first ? { from: first, to: to ?? first } : days || 14;
}

export function dateDaysAgo(days: number): string {
  const date = new Date();
  date.setDate(date.getDate() - days);
  return toLocalInput(date.getTime()).slice(0, 10);
}

export function datesOf(range: Range): { from: string; to: string } {
  return typeof range === "number" ? { from: dateDaysAgo(Math.min(range, 366) - 1), to: dateDaysAgo(0) } : range;
}
