import type { ReactNode } from "react";
import { useSoughtSetting } from "./useSoughtSetting";

interface Props {
  title: string;
  subtitle?: ReactNode;
  action?: ReactNode;
}

export function SectionHeader({ title, subtitle, action }: Props): ReactNode {
  const header = useSoughtSetting(title);
  return (
    <div ref={header} className="mb-3 flex items-end justify-between gap-4">
      <div className="min-w-0">
        <h2 className="font-heading font-semibold text-base">{title}</h2>
        {subtitle && <p className="mt-1 text-muted">{subtitle}</p>}
      </div>
      {action}
    </div>
  );
}
