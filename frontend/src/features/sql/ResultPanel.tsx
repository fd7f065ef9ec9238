import { Download04Icon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Chart } from "~/components/ui/Chart";
import { Select } from "~/components/ui/Fields";
import { Panel } from "~/components/ui/Panel";
import { Table } from "~/components/ui/Table";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { download } from "~/lib/download";
import { formatCompact, formatDuration, TIMEZONE } from "~/lib/format";
import type { Result } from "./queries";

const VIEWS = ["table", "bar", "line"] as const;
const CHART_ROWS = 1000;
const PAGE_SIZE = 200;
const SHOWN_CHARACTERS = 2000;

type Row = unknown[];

const textOf = (cell: unknown): string => (typeof cell === "string" ? cell : JSON.stringify(cell));

function isNumeric(rows: Row[], column: number): boolean {
  return (
    rows.some((row) => row[column] !== null) &&
    rows.every((row) => row[column] === null || typeof row[column] === "number")
  );
}

function Cell({ value }: { value: unknown }): ReactNode {
  if (value === null) return <span className="text-muted italic">null</span>;
  if (typeof value === "number") return Number.isInteger(value) ? value : Number(value.toPrecision(12));
  const text = textOf(value).slice(0, SHOWN_CHARACTERS);
  return (
    <span title={text} className="block max-w-md truncate">
      {text}
    </span>
  );
}

function Rows({ result: { columns, rows } }: { result: Result }): ReactNode {
  const { t } = useTranslation();
  const [shown, setShown] = useState(PAGE_SIZE);

  const tableColumns = columns.map((title, index) => ({
    title,
    cell: (row: Row) => <Cell value={row[index]} />,
    numeric: isNumeric(rows, index),
  }));

  return (
    <>
      <Table
        label={t("sql.result")}
        columns={tableColumns}
        rows={rows.slice(0, shown)}
        className="-mx-2 max-h-[55dvh]"
      />
      {rows.length > shown && (
        <Button className="self-center" onClick={() => setShown(shown * 3)}>
          {t("common.more")}
        </Button>
      )}
    </>
  );
}

function ResultChart({ result: { columns, rows }, kind }: { result: Result; kind: "bar" | "line" }): ReactNode {
  const { t } = useTranslation();

  const series = columns.flatMap((name, index) =>
    index > 0 && isNumeric(rows, index)
      ? { name, value: (row: Row) => (row[index] === null ? null : Number(row[index])) }
      : [],
  );

  if (series.length === 0 || rows.length > CHART_ROWS) {
    return <p className="text-muted">{t("sql.noChart", { count: CHART_ROWS })}</p>;
  }

  return (
    <Chart
      label={t("sql.result")}
      kind={kind}
      rows={rows}
      name={(row) => textOf(row[0]).slice(0, 24)}
      series={series}
      format={formatCompact}
    />
  );
}

export function ResultPanel({ result }: { result: Result }): ReactNode {
  const { t } = useTranslation();
  const [view, setView] = useState<(typeof VIEWS)[number]>("table");

  const exporting = useMutation({
    mutationFn: () =>
      call<Blob>(
        api.POST("/api/analytics/sql", {
          body: { sql: result.sql, format: "csv", timezone: TIMEZONE },
          parseAs: "blob",
        }) as Promise<{
          data?: Blob;
          response: Response;
        }>,
      ),
    onSuccess: (file) => download("query.csv", file),
    onError: (error) => reportFailure(t("sql.notExported"), error),
  });

  const actions = (
    <div className="flex gap-2">
      <Select
        aria-label={t("sql.show")}
        value={view}
        onChange={(event) => setView(VIEWS[event.target.selectedIndex] ?? "table")}
      >
        {VIEWS.map((id) => (
          <option key={id} value={id}>
            {t(`sql.looks.${id}`)}
          </option>
        ))}
      </Select>
      <Button icon={Download04Icon} disabled={exporting.isPending} onClick={() => exporting.mutate()}>
        {t("sql.csv")}
      </Button>
    </div>
  );

  return (
    <Panel title={t("sql.result")} action={actions}>
      <p role="status" className="text-muted text-xs">
        {t(result.truncated ? "sql.truncated" : "sql.rows", {
          count: result.rows.length,
          time: formatDuration(result.tookMs),
        })}
      </p>
      {view === "table" ? <Rows result={result} /> : <ResultChart result={result} kind={view} />}
    </Panel>
  );
}
