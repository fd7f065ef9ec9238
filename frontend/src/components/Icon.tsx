import { HugeiconsIcon, type IconSvgElement } from "@hugeicons/react";
import clsx from "clsx";
import type { ReactNode } from "react";

export type IconShape = IconSvgElement;

interface Props {
  icon: IconShape;
  size?: number;
  className?: string;
}

/** Decoration, in the colour of the text around it. Whatever it stands for needs a name of its own. */
export function Icon({ icon, size = 16, className }: Props): ReactNode {
  return (
    <HugeiconsIcon icon={icon} size={size} strokeWidth={1.75} aria-hidden className={clsx("shrink-0", className)} />
  );
}
