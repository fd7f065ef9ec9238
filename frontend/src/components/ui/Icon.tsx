import { HugeiconsIcon, type IconSvgElement } from "@hugeicons/react";
import clsx from "clsx";
import type { ReactNode } from "react";

export type IconShape = IconSvgElement;

interface Props {
  icon: IconShape;
  size?: number;
  className?: string;
}

/** A decorative icon in the colour of the surrounding text. Screen readers skip it, so its control needs a label. */
export function Icon({ icon, size = 16, className }: Props): ReactNode {
  return (
    <HugeiconsIcon icon={icon} size={size} strokeWidth={1.75} aria-hidden className={clsx("shrink-0", className)} />
  );
}
