import { Link, type LinkProps } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CHART_COLOURS } from "~/components/ui/Chart";
import type { Schemas } from "~/lib/api/client";
import { formatCompact, formatTotalCost } from "~/lib/format";

export interface SpendRow {
  id: string;
  name: string;
  detail: (string | false | null | undefined)[];
  spent: Schemas["Spent"];
  /** The next level down. */
  link: Pick<LinkProps, "to" | "params" | "search">;
}

/** Things with what each has cost, as bars that lead one level down. If none has a cost, the bars show tokens. */
export function SpendList({ label, rows }: { label: string; rows: SpendRow[] }): ReactNode {
  const { t } = useTranslation();
  const hasCosts = rows.some(({ spent }) => spent.costUsd);
  const sizeOf = ({ spent }: SpendRow): number => (hasCosts ? (spent.costUsd ?? 0) : spent.tokens);
  const most = Math.max(...rows.map(sizeOf)) || 1;

  if (rows.length === 0) return <p className="m-auto py-8 text-muted">{t("analytics.quiet")}</p>;
  return (
    <ol aria-label={label} className="-mx-2">
      {rows.map((row) => (
        <li key={row.id}>
          <Link
            {...row.link}
            className="grid grid-cols-[minmax(0,1fr)_auto] gap-x-4 rounded-lg px-2 py-1.5 -outline-offset-2 hover:bg-hover"
          >
            <span className="truncate">{row.name}</span>
            <span className="text-right font-mono">{formatTotalCost(row.spent.costUsd, row.spent.uncostedRuns)}</span>
            <span className="truncate text-muted text-xs">{row.detail.filter(Boolean).join(" · ")}</span>
            <span className="text-right font-mono text-muted text-xs">
              {row.spent.tokens > 0 && t("jobs.tokens", { number: formatCompact(row.spent.tokens) })}
            </span>
            <span
              className="col-span-2 mt-1 h-1 rounded-full"
              style={{ width: `${(sizeOf(row) / most) * 100}%`, background: CHART_COLOURS[0] }}
            />
          </Link>
        </li>
      ))}
    </ol>
  );
}
