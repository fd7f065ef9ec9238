import { Menu as Base } from "@base-ui/react/menu";
import clsx from "clsx";
import type { ReactNode } from "react";
import { Icon } from "./Icon";
import type { Action } from "./Menu";

interface Props {
  actions: Action[];
  anchor: { getBoundingClientRect: () => DOMRect };
  onClose: () => void;
}

export function MenuPopup({ actions, anchor, onClose }: Props): ReactNode {
  return (
    <Base.Root
      open
      onOpenChange={(open) => {
        if (!open) onClose();
      }}
    >
      <Base.Portal>
        <Base.Positioner anchor={anchor} sideOffset={4} align="end">
          <Base.Popup
            finalFocus={() => (anchor instanceof HTMLElement ? anchor : true)}
            onKeyDown={(event) => {
              if (event.key !== "Tab") return;
              event.preventDefault();
              onClose();
            }}
            className="min-w-40 rounded-lg border bg-card p-1 shadow-2 outline-none"
          >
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
    </Base.Root>
  );
}
