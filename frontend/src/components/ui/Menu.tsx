import { MoreHorizontalIcon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { lazyComponent } from "~/lib/lazyComponent";
import { IconButton } from "./Button";
import type { IconShape } from "./Icon";

export interface Action {
  label: string;
  icon: IconShape;
  danger?: boolean;
  run: () => void;
}

const MenuPopup = lazyComponent(async () => (await import("./MenuPopup")).MenuPopup);

export function MenuButton({
  icon = MoreHorizontalIcon,
  label,
  actions,
  className,
}: {
  icon?: IconShape;
  label: string;
  actions: Action[];
  className?: string;
}): ReactNode {
  const [button, setButton] = useState<HTMLElement>();
  return (
    <>
      <IconButton
        icon={icon}
        label={label}
        className={className}
        aria-haspopup="menu"
        aria-expanded={!!button}
        onClick={({ currentTarget }) => setButton(currentTarget)}
        onKeyDown={({ key, currentTarget }) => {
          if (key === "ArrowDown") setButton(currentTarget);
        }}
      />
      {button && <MenuPopup actions={actions} anchor={button} onClose={() => setButton(undefined)} />}
    </>
  );
}

/** Adds a right-click menu. The children must offer the same actions through a button, for keyboard and touch users. */
export function WithContextMenu({ actions, children }: { actions: Action[]; children: ReactNode }): ReactNode {
  const [point, setPoint] = useState<{ getBoundingClientRect: () => DOMRect }>();
  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a shortcut to what the button inside does */}
      <div
        onContextMenu={(event) => {
          event.preventDefault();
          setPoint({ getBoundingClientRect: () => new DOMRect(event.clientX, event.clientY) });
        }}
      >
        {children}
      </div>
      {point && <MenuPopup actions={actions} anchor={point} onClose={() => setPoint(undefined)} />}
    </>
  );
}
