import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StepBadge } from "~/components/domain/StepBadge";
import { Card } from "~/components/ui/Card";
import { Table } from "~/components/ui/Table";
import type { Schemas } from "~/lib/api/client";
import { formatCount, formatDateTime, formatTotalCost } from "~/lib/format";

type Summary = Schemas["DispatchSummary"];

interface Props {
  label: string;
  dispatches: Summary[];
  /** Says under each task what kind of work it is, in a list of several kinds. */
  kindOf?: (dispatch: Summary) => string;
  onOpen: (dispatch: Summary) => void;
}

export function DispatchHistory({ label, dispatches, kindOf, onOpen }: Props): ReactNode {
  const { t } = useTranslation();

  const goal = (row: Summary): ReactNode => (
    <>
      <button
        type="button"
        className="block w-48 truncate text-left text-link underline sm:w-full sm:max-w-96"
        onClick={() => onOpen(row)}
      >
        {row.goal.slice(0, 200).split("\n")[0]}
      </button>
      {kindOf && <p className="w-48 truncate text-muted text-xs sm:w-96">{kindOf(row)}</p>}
    </>
  );

  return (
    <Card padding="small">
      <Table
        label={label}
        rows={dispatches}
        columns={[
          { title: t("dispatches.columns.goal"), cell: goal },
          { title: t("dispatches.columns.outcome"), cell: (row) => <StepBadge of={row} /> },
          { title: t("dispatches.columns.started"), cell: (row) => formatDateTime(row.startedAt), numeric: true },
          {
            title: t("dispatches.columns.ended"),
            cell: (row) => row.endedAt && formatDateTime(row.endedAt),
            numeric: true,
          },
          { title: t("dispatches.steps"), cell: (row) => formatCount(row.stepCount), numeric: true },
          {
            title: t("dispatches.columns.cost"),
            cell: (row) => formatTotalCost(row.costUsd, row.uncostedRuns),
            numeric: true,
          },
        ]}
      />
    </Card>
  );
}
