import clsx from "clsx";
import type { ReactNode } from "react";
import { exact } from "~/lib/exact";
import { Capped } from "./Capped";

const LINES: Record<string, string> = {
  "+": "bg-success/10 text-success",
  "-": "bg-danger/10 text-danger",
  "@": "text-muted",
};

/** In the unified format. */
export function Diff({ text }: { text: string }): ReactNode {
  return (
    <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg border bg-panel py-1 text-xs leading-5 empty:hidden">
      <Capped items={[...text.split(/\r?\n/).filter(Boolean).entries()]}>
        {([number, line]) => (
          <div key={number} className={clsx("px-2", LINES[line.charAt(0)])}>
            {exact(line)}
          </div>
        )}
      </Capped>
    </pre>
  );
}
