import type { ReactNode } from "react";
import { formatCount } from "~/lib/format";

/** "+40 −12", or nothing if no line changed. */
export function LineCounts({ addedLines, removedLines }: { addedLines: number; removedLines: number }): ReactNode {
  if (addedLines + removedLines === 0) return null;
  return (
    <span className="shrink-0 whitespace-nowrap font-mono text-xs">
      <span className="text-success">+{formatCount(addedLines)}</span>{" "}
      <span className="text-danger">−{formatCount(removedLines)}</span>
    </span>
  );
}
