import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { CHART_COLOURS, type ChartProps } from "~/components/ui/Chart";

const MAX_LABELS = 5;

/** Stacked bars that are buttons. The chart is one tab stop, and the arrow keys move within it. */
export function DrillChart<Row>({
  label,
  rows,
  name,
  series,
  format,
  onPick,
}: ChartProps<Row> & { onPick: (row: Row) => void }): ReactNode {
  const { t } = useTranslation();
  const [pointedAt, setPointedAt] = useState<number>();
  const [focused, setFocused] = useState<number>();

  const coloured = series.map((one, index) => ({ colour: CHART_COLOURS[index % CHART_COLOURS.length], ...one }));
  const totals = rows.map((row) => series.reduce((sum, { value }) => sum + (value(row) ?? 0), 0));
  const most = Math.max(...totals);
  const tabStop = focused !== undefined && focused < rows.length ? focused : totals.findLastIndex((total) => total > 0);
  const shown = pointedAt === undefined ? undefined : rows[pointedAt];
  const labelEvery = Math.ceil(rows.length / MAX_LABELS);
  const totalOf = (row: Row, index: number): string =>
    series.every(({ value }) => value(row) === null) ? t("analytics.unknown") : format(totals[index] ?? 0);

  const onKeyDown = (event: KeyboardEvent, index: number): void => {
    const to = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: rows.length - 1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.currentTarget.parentElement?.querySelectorAll("button")[to]?.focus();
  };

  return (
    <figure className="min-w-0">
      <p className="flex justify-between gap-3 border-line-subtle border-b border-dashed text-muted text-xs">
        <span className="font-mono">{format(most)}</span>
        {shown ? (
          <span className="text-text">{`${name(shown)} · ${totalOf(shown, pointedAt ?? 0)}`}</span>
        ) : (
          t("analytics.drillHint")
        )}
      </p>
      <div
        role="toolbar"
        aria-label={label}
        className="flex h-52 border-b"
        onPointerLeave={() => setPointedAt(undefined)}
      >
        {[...rows.entries()].map(([index, row]) => (
          <button
            key={index}
            type="button"
            tabIndex={index === tabStop ? 0 : -1}
            aria-label={`${name(row)}: ${totalOf(row, index)}`}
            className="flex min-w-0 flex-1 flex-col-reverse items-center -outline-offset-2 hover:bg-hover"
            onClick={() => onPick(row)}
            onPointerEnter={() => setPointedAt(index)}
            onFocus={() => {
              setFocused(index);
              setPointedAt(index);
            }}
            onBlur={() => setPointedAt(undefined)}
            onKeyDown={(event) => onKeyDown(event, index)}
          >
            {coloured.map(({ name, value, colour }) => (
              <span
                key={name}
                className="w-3/4 max-w-12"
                style={{ height: `${((value(row) ?? 0) / most) * 100}%`, background: colour }}
              />
            ))}
          </button>
        ))}
      </div>
      <div aria-hidden className="flex overflow-hidden pt-1 text-[11px] text-muted">
        {[...rows.entries()].map(([index, row]) => (
          <span key={index} className="flex min-w-0 flex-1 justify-center whitespace-nowrap">
            {index % labelEvery === Math.floor(labelEvery / 2) && index + labelEvery / 3 < rows.length && name(row)}
          </span>
        ))}
      </div>
      <figcaption className="flex flex-wrap gap-x-4 pt-2 text-muted text-xs">
        {coloured.map(({ name, value, colour }) => (
          <span key={name} className="flex min-w-0 items-center gap-1.5">
            <span className="size-2 shrink-0 rounded-sm" style={{ background: colour }} />
            <span className="truncate">{name}</span>
            {shown && series.length > 1 && <span className="font-mono text-text">{format(value(shown) ?? 0)}</span>}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
