// The parts that each viewer is laid out with.

import clsx from "clsx";
import type { ReactNode } from "react";

/** A line above a file's content, about how it is shown. */
export function ViewerNote({ children }: { children: ReactNode }): ReactNode {
  return <p className="shrink-0 border-line-subtle border-b px-3 py-1.5 text-muted text-xs">{children}</p>;
}

export function ViewerScroller({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div tabIndex={0} className={clsx("relative min-h-0 flex-1 overflow-auto -outline-offset-2", className)}>
      {children}
    </div>
  );
}
