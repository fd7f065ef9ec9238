import readXlsxFile from "read-excel-file/universal";
import { answerWith } from "./officeWorker";
import { limitedSheet } from "./sheets";

function cellText(cell: unknown): string {
  if (cell instanceof Date) return cell.toJSON()?.slice(0, 19).replace("T", " ").replace(" 00:00:00", "") ?? "";
  // A spreadsheet shows 15 digits, which hides the error of binary fractions.
  if (typeof cell === "number") return String(Number(cell.toPrecision(15)));
  return String(cell ?? "");
}

answerWith(async (archive) =>
  (await readXlsxFile(archive)).map(({ sheet, data }) => limitedSheet(sheet, data, cellText)),
);
