import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { Icon, type IconShape } from "./Icon";

const LOOKS = {
  primary: "bg-accent text-on-accent enabled:hover:bg-accent-secondary",
  plain: "border bg-card2 enabled:hover:border-muted",
  quiet: "text-muted enabled:hover:bg-hover enabled:hover:text-text",
  danger: "border border-danger/50 text-danger enabled:hover:bg-danger/10",
} as const;

const SHAPE = "inline-flex h-8 shrink-0 items-center justify-center gap-2 rounded-lg font-medium pointer-coarse:h-10";

interface Props extends ComponentProps<"button"> {
  look?: keyof typeof LOOKS;
  icon?: IconShape;
}

interface ButtonProps extends Props {
  /** It may appear where another was just clicked, so the second click of a double click is not meant for it. */
  once?: boolean;
}

export function Button({ look = "plain", icon, className, children, once, onClick, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={clsx(SHAPE, "px-3 disabled:opacity-50", LOOKS[look], className)}
      onClick={(event) => (once && event.detail > 1) || onClick?.(event)}
      {...rest}
    >
      {icon && <Icon icon={icon} />}
      {children}
    </button>
  );
}

export function IconButton({
  look = "quiet",
  icon,
  label,
  className,
  ...rest
}: Props & { icon: IconShape; label: string }): ReactNode {
  const classes = clsx(SHAPE, "aspect-square disabled:opacity-50", LOOKS[look], className);
  return (
    <button type="button" aria-label={label} title={label} className={classes} {...rest}>
      <Icon icon={icon} size={18} />
    </button>
  );
}
