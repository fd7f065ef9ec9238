import { CatchBoundary } from "@tanstack/react-router";
import { createContext, lazy, memo, type ReactNode, Suspense } from "react";

const MarkdownRenderer = lazy(() => import("./MarkdownRenderer"));

/** Parsing is not linear in the worst case, so longer texts are shown as they are. */
export const MAX_PARSED_LENGTH = 100_000;

/** The session whose agent wrote the text, for the files that it names. */
export const SessionContext = createContext<string | null | undefined>(undefined);

/** Renders a control beside a code block's Copy button. */
export const CodeActionContext = createContext<((code: string, language: string) => ReactNode) | undefined>(undefined);

export const Markdown = memo(function Markdown({ text, streaming }: { text: string; streaming: boolean }): ReactNode {
  const plain = <p className="whitespace-pre-wrap">{text}</p>;
  return (
    <div className="markdown min-w-0">
      <CatchBoundary getResetKey={() => text} errorComponent={() => plain}>
        <Suspense fallback={plain}>
          {text.length > MAX_PARSED_LENGTH ? plain : <MarkdownRenderer text={text} streaming={streaming} />}
        </Suspense>
      </CatchBoundary>
    </div>
  );
});
