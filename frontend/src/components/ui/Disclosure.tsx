import { ArrowRight01Icon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { Icon } from "./Icon";

interface Props {
  summary: ReactNode;
  className?: string;
  startsOpen?: boolean;
  children: ReactNode;
}

/** An expandable row. Its content can be long, so it is rendered only while open. */
export function Disclosure({ summary, className, startsOpen = false, children }: Props): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details
      open={startsOpen}
      className={clsx("min-w-0", className)}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary className="flex min-h-8 list-none items-center gap-2 rounded-lg px-2 text-muted hover:bg-hover">
        <Icon icon={ArrowRight01Icon} size={14} className={clsx(open && "rotate-90")} />
        {summary}
      </summary>
      {open && <div className="grid grid-cols-1 gap-3 p-3 pt-2">{children}</div>}
    </details>
  );
}
