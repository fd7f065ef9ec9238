import { Alert02Icon } from "@hugeicons/core-free-icons";
import type { PDFDocumentProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState, Skeleton } from "~/components/ui/QueryState";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import type { ViewedFile } from "./folderFiles";
import { openPdf } from "./openPdf";
import { PdfPage } from "./PdfPage";
import { useContent } from "./useContent";
import { ViewerScroller } from "./ViewerParts";

const MAX_PAGES = 10_000;

function Pages({ bytes }: { bytes: ArrayBuffer }): ReactNode {
  const { t } = useTranslation();
  const [opened, setOpened] = useState<PDFDocumentProxy | Error>();

  useEffect(() => {
    let isCurrent = true;
    const loading = openPdf(bytes);
    const settle = (result: PDFDocumentProxy | Error): void => {
      if (isCurrent) setOpened(result);
    };
    loading.promise.then(settle, settle);
    return () => {
      isCurrent = false;
      loading.destroy().catch(console.warn);
    };
  }, [bytes]);

  if (!opened) return <Skeleton />;
  if (!("numPages" in opened)) {
    const title = t(opened.name === "PasswordException" ? "viewers.pdfLocked" : "viewers.pdfUnreadable");
    return <EmptyState icon={Alert02Icon} title={title} description={t("viewers.downloadIt")} />;
  }

  return (
    <ViewerScroller className="[scrollbar-gutter:stable]">
      <div className="mx-auto grid max-w-5xl grid-cols-1 gap-3 p-3">
        <ShowMoreList items={[...Array(Math.min(opened.numPages, MAX_PAGES)).keys()]}>
          {(index) => <PdfPage key={index} pdf={opened} number={index + 1} />}
        </ShowMoreList>
      </div>
    </ViewerScroller>
  );
}

export default function PdfViewer({ file }: { file: ViewedFile }): ReactNode {
  return <QueryState query={useContent(file, (bytes) => bytes)}>{(bytes) => <Pages bytes={bytes} />}</QueryState>;
}
