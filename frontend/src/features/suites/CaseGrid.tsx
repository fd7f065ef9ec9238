import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Panel } from "~/components/ui/Panel";
import { SearchField } from "~/components/ui/SearchField";
import { type Column, Table } from "~/components/ui/Table";
import type { Schemas } from "~/lib/api/client";
import { CellDialog } from "./CellDialog";
import { casesNamed, SEARCHED_FROM } from "./caseSearch";
import { type NamedAgent, variantName } from "./names";
import type { SuiteRun } from "./queries";

type Case = Schemas["CaseResults"];
type Cell = Schemas["CaseCell"];

const PAGE_SIZE = 50;

function severity({ cells }: Case): number {
  if (cells.some(({ regressed }) => regressed)) return 3;
  if (cells.some(({ tally }) => tally.failed > 0)) return 2;
  return cells.some(({ tally }) => tally.errors > 0) ? 1 : 0;
}

function colourOf({ tally: { passed, failed, errors }, regressed }: Cell): string {
  if (regressed || (failed > 0 && passed === 0)) return "text-danger";
  if (failed + errors > 0) return "text-warning";
  return passed > 0 ? "text-success" : "text-muted";
}

function CellButton({ cell, name, onOpen }: { cell: Cell; name: string; onOpen: () => void }): ReactNode {
  const { t } = useTranslation();
  const { passed, failed, errors } = cell.tally;
  if (cell.runs.length === 0) return <span className="px-2 text-muted">–</span>;

  const parts = [
    passed + failed > 0 && `${passed}/${passed + failed}`,
    errors > 0 && t("suiteRuns.errorCount", { count: errors }),
    cell.regressed && t("suiteRuns.states.regressed"),
  ];
  const text = parts.filter(Boolean).join(" · ") || t("suiteRuns.noResult");
  return (
    <button
      type="button"
      aria-label={`${name}: ${text}`}
      aria-haspopup="dialog"
      className={clsx(
        "h-7 pointer-coarse:h-10 whitespace-nowrap rounded-lg border border-current/30 px-2 font-mono text-xs hover:border-current",
        colourOf(cell),
      )}
      onClick={onOpen}
    >
      {text}
    </button>
  );
}

/** Each case on each variant. */
export function CaseGrid({ run, cases, agents }: { run: SuiteRun; cases: Case[]; agents: NamedAgent[] }): ReactNode {
  const { t } = useTranslation();
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(PAGE_SIZE);
  const [open, setOpen] = useState<{ id: string; column: number }>();
  const names = run.variants.map(({ variant }) => variantName(variant, agents));
  const cellName = (item: Case, column: number): string => `${item.name} · ${names[column]}`;
  const isRunning = run.status === "running";
  const found = casesNamed(cases, search);
  // Rows keep their places while results come in, so that none moves from under the pointer.
  const rows = isRunning ? found : found.toSorted((a, b) => severity(b) - severity(a));
  const openCase = cases.find(({ id }) => id === open?.id);
  const openCell = open && openCase?.cells[open.column];

  const columns: Column<Case>[] = [
    {
      title: t("suiteRuns.columns.case"),
      cell: ({ name }) => (
        <span title={name} className="wrap-anywhere line-clamp-2 min-w-32">
          {name}
        </span>
      ),
    },
    ...names.map((title, column) => ({
      title,
      cell: (item: Case) =>
        item.cells[column] && (
          <CellButton
            cell={item.cells[column]}
            name={cellName(item, column)}
            onOpen={() => setOpen({ id: item.id, column })}
          />
        ),
    })),
  ];

  const searchField = (cases.length >= SEARCHED_FROM || search) && (
    <SearchField label={t("suites.searchCases")} value={search} onChange={setSearch} />
  );

  return (
    <Panel title={t("suites.cases")} action={searchField}>
      {rows.length === 0 ? (
        <p className="text-muted">{t(search ? "suites.noMatch" : "suiteRuns.noCases")}</p>
      ) : (
        <Table label={t("suites.cases")} columns={columns} rows={rows.slice(0, shown)} className="-mx-2" />
      )}
      {rows.length > shown && (
        <Button className="self-start" onClick={() => setShown(shown * 2)}>
          {t("common.more")}
        </Button>
      )}
      {open && openCase && openCell && (
        <CellDialog
          label={cellName(openCase, open.column)}
          cell={openCell}
          isRunning={isRunning}
          onClose={() => setOpen(undefined)}
        />
      )}
    </Panel>
  );
}
