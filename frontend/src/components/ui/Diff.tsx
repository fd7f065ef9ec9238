import clsx from "clsx";
import type { ReactNode } from "react";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { ShowMoreList } from "./ShowMoreList";

const LINES: Record<string, string> = {
  "+": "bg-success/10 text-success",
  "-": "bg-danger/10 text-danger",
  "@": "text-muted",
};

export function DiffLines({ text }: { text: string }): ReactNode {
  return (
    <ShowMoreList items={[...text.split(/\r?\n/).filter(Boolean).entries()]}>
      {([number, line]) => (
        <div key={number} className={clsx("px-2", LINES[line.charAt(0)])}>
          {revealHiddenChars(line)}
        </div>
      )}
    </ShowMoreList>
  );
}

/** Shows a unified diff. */
export function Diff({ text }: { text: string }): ReactNode {
  return (
    <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg border bg-panel py-1 text-xs leading-5 empty:hidden">
      <DiffLines text={text} />
    </pre>
  );
}
