import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Select } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import type { ViewedFile } from "./folderFiles";
import { readInWorker } from "./readInWorker";
import { SheetTable } from "./SheetTable";
import type { Sheet } from "./sheets";
import { useContent } from "./useContent";
import { ViewerNote } from "./ViewerParts";

function readSheets(bytes: ArrayBuffer, signal: AbortSignal): Promise<Sheet[]> {
  const worker = new Worker(new URL("./spreadsheet.worker.ts", import.meta.url), { type: "module" });
  return readInWorker(worker, bytes, signal);
}

export default function SpreadsheetViewer({ file }: { file: ViewedFile }): ReactNode {
  const { t } = useTranslation();
  const [chosen, setChosen] = useState<string>();

  const show = (sheets: Sheet[]): ReactNode => {
    const sheet = sheets.find(({ name }) => name === chosen) ?? sheets[0];
    return (
      <>
        <ViewerNote>{t("viewers.valuesOnly")}</ViewerNote>
        {sheets.length > 1 && (
          <Select
            aria-label={t("viewers.sheet")}
            className="m-2 shrink-0"
            value={sheet?.name}
            onChange={({ target }) => setChosen(target.value)}
          >
            {sheets.map(({ name }) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </Select>
        )}
        {sheet && <SheetTable key={sheet.name} sheet={sheet} />}
      </>
    );
  };

  return <QueryState query={useContent(file, readSheets)}>{show}</QueryState>;
}
