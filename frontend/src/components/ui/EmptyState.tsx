import type { ReactNode } from "react";
import { Icon, type IconShape } from "./Icon";

interface Props {
  icon: IconShape;
  title: string;
  description?: string;
  action?: ReactNode;
}

export function EmptyState({ icon, title, description, action }: Props): ReactNode {
  return (
    <div className="m-auto flex max-w-md flex-col items-center gap-2 px-6 py-8 text-center">
      <Icon icon={icon} size={24} className="text-muted" />
      <p className="font-heading font-semibold">{title}</p>
      {description && <p className="wrap-anywhere text-muted">{description}</p>}
      {action && <div className="mt-2">{action}</div>}
    </div>
  );
}
