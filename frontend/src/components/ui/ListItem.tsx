import { createLink } from "@tanstack/react-router";
import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { Icon, type IconShape } from "./Icon";

interface Props extends ComponentProps<"a"> {
  icon?: IconShape;
  label: string;
  description?: ReactNode;
  trailing?: ReactNode;
  dense?: boolean;
}

function Row({ icon, label, description, trailing, dense, className, ...rest }: Props): ReactNode {
  const classes = "flex items-center gap-3 rounded-lg px-3 -outline-offset-2 hover:bg-hover aria-[current]:bg-active";
  return (
    <a className={clsx(classes, dense ? "h-8 pointer-coarse:h-10" : "py-2", className)} {...rest}>
      {icon && <Icon icon={icon} size={18} className="text-muted" />}
      <span className="min-w-0 flex-1">
        <span className="block truncate">{label}</span>
        {description && <span className="flex items-center gap-2 truncate text-muted text-xs">{description}</span>}
      </span>
      {trailing}
    </a>
  );
}

/** A row that links to a screen, and is highlighted when that screen is open. */
export const ListItem = createLink(Row);
