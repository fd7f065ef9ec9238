import clsx from "clsx";
import type { ReactNode } from "react";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Right-aligned, in the mono font. */
  numeric?: boolean;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  className?: string;
}

export function Table<Row>({ label, columns, rows, className }: Props<Row>): ReactNode {
  const cells = (row: Row): ReactNode =>
    [...columns.entries()].map(([index, { cell, numeric }]) => (
      <td key={index} className={clsx("px-2 py-1.5", numeric && "whitespace-nowrap text-right font-mono")}>
        {cell(row)}
      </td>
    ));

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable from the keyboard
    <section aria-label={label} tabIndex={0} className={clsx("relative overflow-auto", className)}>
      <table className="w-full">
        <thead className="sticky top-0 bg-card text-muted text-xs">
          <tr>
            {[...columns.entries()].map(([index, { title, numeric }]) => (
              <th
                key={index}
                className={clsx("whitespace-nowrap px-2 py-1.5 font-medium", numeric ? "text-right" : "text-left")}
              >
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([index, row]) => (
            <tr key={index} className="border-line-subtle border-t">
              {cells(row)}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
