import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import type { ViewedFile } from "./folderFiles";
import { readDelimited } from "./readDelimited";
import { SheetTable } from "./SheetTable";
import { useContent } from "./useContent";
import { ViewerNote } from "./ViewerParts";

export default function DelimitedViewer({ file }: { file: ViewedFile }): ReactNode {
  const { t } = useTranslation();
  return (
    <QueryState query={useContent(file, readDelimited)}>
      {({ sheet, isMisread, badQuoteRow }) => (
        <>
          {isMisread && <ViewerNote>{t("viewers.misread")}</ViewerNote>}
          {badQuoteRow && <ViewerNote>{t("viewers.badQuote", { row: badQuoteRow })}</ViewerNote>}
          <SheetTable sheet={sheet} />
        </>
      )}
    </QueryState>
  );
}
