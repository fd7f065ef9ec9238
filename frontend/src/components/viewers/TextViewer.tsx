import { File01Icon } from "@hugeicons/core-free-icons";
import { Fragment, memo, type ReactNode, useEffect, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import type { Span } from "~/components/markdown/highlight";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { decodeText, isBinary, isMisread } from "./decodeText";
import type { ViewedFile } from "./folderFiles";
import { useContent } from "./useContent";
import { ViewerNote, ViewerScroller } from "./ViewerParts";

const PASSAGE_LINES = 400;
const PASSAGES_AT_ONCE = 3;
const MAX_LINE_LENGTH = 20_000;

const Passage = memo(function Passage({ path, text, first }: { path: string; text: string; first: number }): ReactNode {
  const { t } = useTranslation();
  const [coloured, setColoured] = useState<{ text: string; lines?: Span[][] }>();

  useEffect(() => {
    let isCurrent = true;
    const colour = async (): Promise<void> => {
      const { highlightLines, languageOf } = await import("~/components/markdown/highlight");
      const lines = await highlightLines(text, languageOf(path));
      if (isCurrent) setColoured({ text, lines });
    };
    // If highlighting fails, the text is still shown.
    colour().catch(console.warn);
    return () => {
      isCurrent = false;
    };
  }, [path, text]);

  const spans = coloured?.text === text ? coloured.lines : undefined;

  return [...text.split("\n").entries()].map(([index, line]) => (
    <Fragment key={index}>
      <span className="select-none text-right text-muted">{first + index}</span>
      <span className="wrap-anywhere whitespace-pre-wrap">
        {spans?.[index]?.map(({ key, text, color }) => (
          <span key={key} style={{ color }}>
            {text}
          </span>
        )) ?? line.slice(0, MAX_LINE_LENGTH)}
        {!spans && line.length > MAX_LINE_LENGTH && t("changes.lineCut", { count: line.length })}
      </span>
    </Fragment>
  ));
});

export function SourceText({ path, text }: { path: string; text: string }): ReactNode {
  const { t } = useTranslation();
  const [passages, setPassages] = useState(PASSAGES_AT_ONCE);
  const lines = useMemo(() => text.replace(/\r?\n$/, "").split(/\r\n?|\n/), [text]);
  const starts = Array.from({ length: passages }, (_, index) => index * PASSAGE_LINES);
  const linesLeft = lines.length - passages * PASSAGE_LINES;
  if (isBinary(text)) {
    return <EmptyState icon={File01Icon} title={t("viewers.unsupported")} description={t("viewers.downloadIt")} />;
  }

  return (
    <>
      {isMisread(text) && <ViewerNote>{t("viewers.misread")}</ViewerNote>}
      <ViewerScroller className="p-3">
        <div dir="ltr" className="code-colours grid grid-cols-[auto_minmax(0,1fr)] gap-x-3 font-mono text-xs leading-5">
          {starts
            .filter((start) => start < lines.length)
            .map((start) => (
              <Passage
                key={start}
                path={path}
                first={start + 1}
                text={lines.slice(start, start + PASSAGE_LINES).join("\n")}
              />
            ))}
        </div>
        {linesLeft > 0 && (
          <Button className="mt-2" onClick={() => setPassages(passages + PASSAGES_AT_ONCE)}>
            {t("changes.moreLines", { count: linesLeft })}
          </Button>
        )}
      </ViewerScroller>
    </>
  );
}

export default function TextViewer({ file }: { file: ViewedFile }): ReactNode {
  return (
    <QueryState query={useContent(file, decodeText)}>
      {(text) => <SourceText path={file.path} text={text} />}
    </QueryState>
  );
}
