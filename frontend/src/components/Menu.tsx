import { ContextMenu } from "@base-ui/react/context-menu";
import { Menu as Base } from "@base-ui/react/menu";
import { MoreHorizontalIcon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import type { ReactNode } from "react";
import { IconButton } from "./Button";
import { Icon, type IconShape } from "./Icon";

export interface Action {
  label: string;
  icon: IconShape;
  danger?: boolean;
  run: () => void;
}

function Actions({ actions }: { actions: Action[] }): ReactNode {
  return (
    <Base.Portal>
      <Base.Positioner sideOffset={4} align="end">
        <Base.Popup className="min-w-40 rounded-lg border bg-card p-1 shadow-2 outline-none">
          {actions.map(({ label, icon, danger, run }) => (
            <Base.Item
              key={label}
              onClick={run}
              className={clsx(
                "flex cursor-pointer items-center gap-2 rounded-md p-2 -outline-offset-2 data-highlighted:bg-active",
                danger && "text-danger",
              )}
            >
              <Icon icon={icon} />
              {label}
            </Base.Item>
          ))}
        </Base.Popup>
      </Base.Positioner>
    </Base.Portal>
  );
}

export function MenuButton({
  label,
  actions,
  className,
}: {
  label: string;
  actions: Action[];
  className?: string;
}): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={<IconButton icon={MoreHorizontalIcon} label={label} className={className} />} />
      <Actions actions={actions} />
    </Base.Root>
  );
}

/** Opens on a right click or a long press. */
export function WithContextMenu({ actions, children }: { actions: Action[]; children: ReactNode }): ReactNode {
  return (
    <ContextMenu.Root>
      <ContextMenu.Trigger>{children}</ContextMenu.Trigger>
      <Actions actions={actions} />
    </ContextMenu.Root>
  );
}
