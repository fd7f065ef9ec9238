import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DateField } from "~/components/ui/DateField";
import { Select } from "~/components/ui/Fields";
import { formatDay } from "~/lib/format";
import { type AnalyticsSearch, dateDaysAgo, datesOf, type Range } from "./range";

export function rangeName(range: Range): string {
  if (typeof range === "number") {
    return range === 1 ? i18next.t("analytics.ranges.today") : i18next.t("analytics.lastDays", { count: range });
  }
  if (range.from !== range.to) return `${formatDay(range.from)} – ${formatDay(range.to)}`;
  return range.from === dateDaysAgo(1) ? i18next.t("analytics.ranges.yesterday") : formatDay(range.from);
}

export function RangePicker({
  range,
  onChange,
}: {
  range: Range;
  onChange: (search: AnalyticsSearch) => void;
}): ReactNode {
  const { t } = useTranslation();
  const { from, to } = datesOf(range);
  const [today, yesterday] = [dateDaysAgo(0), dateDaysAgo(1)];
  const presets: [string, Range][] = [
    [rangeName(1), 1],
    [t("analytics.ranges.yesterday"), { from: yesterday, to: yesterday }],
    ...[7, 14, 30, 90].map((days): [string, Range] => [rangeName(days), days]),
    [t("analytics.ranges.month"), { from: `${today.slice(0, 8)}01`, to: today }],
  ];
  const current = presets.find(([, preset]) => JSON.stringify(preset) === JSON.stringify(range));

  const setDate = (field: "from" | "to", date: string): void => {
    if (!date) return;
    const dates = { from, to, [field]: date };
    onChange(dates.from > dates.to ? { from: date, to: date } : dates);
  };

  return (
    <div className="flex flex-wrap items-center gap-2">
      <Select
        aria-label={t("analytics.period")}
        className="max-sm:w-full"
        value={current?.[0] ?? ""}
        onChange={({ target }) => {
          const preset = presets.find(([name]) => name === target.value)?.[1];
          if (preset) onChange(typeof preset === "number" ? { days: preset } : preset);
        }}
      >
        {presets.map(([name]) => (
          <option key={name}>{name}</option>
        ))}
        {!current && <option value="">{t("analytics.ranges.own")}</option>}
      </Select>
      <DateField
        type="date"
        aria-label={t("analytics.from")}
        className="max-sm:flex-1"
        value={from}
        onChange={(date) => setDate("from", date)}
      />
      <span aria-hidden>–</span>
      <DateField
        type="date"
        aria-label={t("analytics.to")}
        className="max-sm:flex-1"
        value={to}
        onChange={(date) => setDate("to", date)}
      />
    </div>
  );
}
