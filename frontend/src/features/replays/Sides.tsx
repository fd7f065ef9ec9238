// The frames of a comparison's parts.

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

export const SIDES = ["original", "replay"] as const;
export type Side = (typeof SIDES)[number];

export function ComparisonSection({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="grid grid-cols-1 gap-2">
      <h2 className="font-heading font-semibold text-base">{title}</h2>
      {children}
    </section>
  );
}

/** The original beside the replay. In a narrow window it is above. */
export function Sides({ children }: { children: (side: Side) => ReactNode }): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="grid grid-cols-1 gap-2 md:grid-cols-2">
      {SIDES.map((side) => (
        <div key={side} className="grid grid-cols-1 content-start gap-1 rounded-lg border bg-card p-3">
          <h3 className="text-muted text-xs">{t(`replays.sides.${side}`)}</h3>
          {children(side)}
        </div>
      ))}
    </div>
  );
}
