import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { Icon, type IconShape } from "./Icon";

const VARIANTS = {
  primary: "bg-accent text-on-accent enabled:hover:bg-accent-secondary",
  /** The main answer to something that waits for the user. */
  attention: "bg-attention text-on-accent enabled:hover:bg-attention/90",
  plain: "border bg-card2 enabled:hover:border-muted",
  quiet: "text-muted enabled:hover:bg-hover enabled:hover:text-text",
  danger: "border border-danger/50 text-danger enabled:hover:bg-danger/10",
} as const;

const BASE_CLASSES =
  "inline-flex h-8 shrink-0 items-center justify-center gap-2 rounded-lg font-medium pointer-coarse:h-10";

interface Props extends ComponentProps<"button"> {
  variant?: keyof typeof VARIANTS;
  icon?: IconShape;
}

interface ButtonProps extends Props {
  /** Ignores the second click of a double click. Set it on a button that can appear where another was just clicked. */
  ignoreDoubleClick?: boolean;
}

export function Button({
  variant = "plain",
  icon,
  className,
  children,
  ignoreDoubleClick,
  onClick,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={clsx(BASE_CLASSES, "px-3 disabled:opacity-50", VARIANTS[variant], className)}
      onClick={(event) => {
        const isRepeatedClick = ignoreDoubleClick && event.detail > 1;
        if (isRepeatedClick) event.preventDefault();
        else onClick?.(event);
      }}
      {...rest}
    >
      {icon && <Icon icon={icon} />}
      {children}
    </button>
  );
}

export function IconButton({
  variant = "quiet",
  icon,
  label,
  className,
  ...rest
}: Props & { icon: IconShape; label: string }): ReactNode {
  const classes = clsx(BASE_CLASSES, "aspect-square disabled:opacity-50", VARIANTS[variant], className);
  return (
    <button type="button" aria-label={label} title={label} className={classes} {...rest}>
      <Icon icon={icon} size={18} />
    </button>
  );
}
