import type { ReactNode } from "react";

interface Props {
  title: string;
  /** At the end of the title's line. */
  aside?: ReactNode;
  children: ReactNode;
}

export function CardSection({ title, aside, children }: Props): ReactNode {
  return (
    <section aria-label={title} className="grid grid-cols-1 gap-1">
      <div className="flex min-h-6 items-center justify-between gap-2 text-muted">
        <h3>{title}</h3>
        {aside}
      </div>
      {children}
    </section>
  );
}
