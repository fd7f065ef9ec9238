import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

const PADDING = { none: "", small: "p-2", normal: "p-4" } as const;

interface Props extends ComponentProps<"div"> {
  header?: ReactNode;
  padding?: keyof typeof PADDING;
  hover?: boolean;
}

export function Card({ header, padding = "normal", hover, className, children, ...rest }: Props): ReactNode {
  return (
    <div className={clsx("rounded-lg border bg-card", hover && "hover:border-muted", className)} {...rest}>
      {header && <div className="border-line-subtle border-b">{header}</div>}
      <div className={PADDING[padding]}>{children}</div>
    </div>
  );
}
