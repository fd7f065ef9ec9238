export const MAX_ROWS = 5000;
export const MAX_COLUMNS = 100;

export interface Sheet {
  name: string;
  rows: string[][];
  /** It has more rows or columns than these. */
  isCut: boolean;
}

export function limitedSheet<Cell>(name: string, rows: Cell[][], toText: (cell: Cell) => string): Sheet {
  return {
    name,
    rows: rows.slice(0, MAX_ROWS).map((row) => row.slice(0, MAX_COLUMNS).map(toText)),
    isCut: rows.length > MAX_ROWS || rows.some((row) => row.length > MAX_COLUMNS),
  };
}
