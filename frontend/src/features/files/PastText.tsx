import { lazy, type ReactNode, Suspense } from "react";
import { Skeleton } from "~/components/ui/QueryState";

const CodeEditor = lazy(() => import("~/components/editor/CodeEditor"));

interface Props {
  path: string;
  text: string;
  /** Beside the name. */
  children: ReactNode;
}

/** A text file as it was at a checkpoint. */
export function PastText({ path, text, children }: Props): ReactNode {
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex items-center gap-2 border-line-subtle border-b px-3 py-2">
        <h2 className="min-w-0 flex-1 truncate font-mono" title={path}>
          {path}
        </h2>
        {children}
      </div>
      <Suspense fallback={<Skeleton />}>
        <CodeEditor path={path} text={text} />
      </Suspense>
    </div>
  );
}
