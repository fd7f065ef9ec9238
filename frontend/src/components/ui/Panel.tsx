import clsx from "clsx";
import type { ReactNode } from "react";

interface Props {
  title: string;
  action?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** A titled part of a screen that shows several things at once. */
export function Panel({ title, action, className, children }: Props): ReactNode {
  return (
    <div className={clsx("flex min-w-0 flex-col gap-2 rounded-lg border bg-card p-4", className)}>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <h2 className="font-heading font-semibold">{title}</h2>
        {action}
      </div>
      {children}
    </div>
  );
}
