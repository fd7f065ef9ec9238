import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { MAX_COLUMNS, MAX_ROWS, type Sheet } from "./sheets";
import { ViewerNote, ViewerScroller } from "./ViewerParts";

const PAGE_ROWS = 200;
const MAX_CELL_LENGTH = 2000;
const CELL = "border-line-subtle border-r border-b px-2 py-1 align-top";

function cellContent(text = ""): ReactNode {
  return (
    <div dir="auto" className="wrap-anywhere w-max max-w-80 whitespace-pre-wrap">
      {text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH)}…` : text}
    </div>
  );
}

export function SheetTable({ sheet: { rows, isCut } }: { sheet: Sheet }): ReactNode {
  const { t } = useTranslation();
  const [limit, setLimit] = useState(PAGE_ROWS);
  const columns = [...Array(Math.max(0, ...rows.map((row) => row.length))).keys()];
  const [header, ...body] = rows;
  if (!header) return <ViewerNote>{t("viewers.noRows")}</ViewerNote>;

  return (
    <>
      {isCut && <ViewerNote>{t("viewers.tableCut", { rows: MAX_ROWS, columns: MAX_COLUMNS })}</ViewerNote>}
      <ViewerScroller>
        <table className="border-separate border-spacing-0 text-xs tabular-nums">
          <thead className="sticky top-0 bg-card text-left">
            <tr>
              <td className={`${CELL} text-right text-muted`}>1</td>
              {columns.map((column) => (
                <th key={column} scope="col" className={CELL}>
                  {cellContent(header[column])}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...body.slice(0, limit).entries()].map(([index, row]) => (
              <tr key={index}>
                <th scope="row" className={`${CELL} text-right font-normal text-muted`}>
                  {index + 2}
                </th>
                {columns.map((column) => (
                  <td key={column} className={CELL}>
                    {cellContent(row[column])}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {body.length > limit && (
          <Button className="sticky left-2 m-2" onClick={() => setLimit(limit + PAGE_ROWS)}>
            {t("viewers.moreRows", { count: body.length - limit })}
          </Button>
        )}
      </ViewerScroller>
    </>
  );
}
