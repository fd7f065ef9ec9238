import { Dialog as Base } from "@base-ui/react/dialog";
import clsx from "clsx";
import type { ReactNode } from "react";

const PLACEMENTS = {
  centre:
    "top-[8dvh] left-1/2 max-h-[84dvh] scroll-pb-20 overflow-y-auto w-[min(34rem,calc(100vw-2rem))] -translate-x-1/2 rounded-xl border bg-card",
  question: "top-[24dvh] left-1/2 w-[min(22rem,calc(100vw-4rem))] -translate-x-1/2 rounded-xl border bg-card",
  side: "inset-y-0 left-0 w-[min(20rem,86vw)] border-r bg-sidebar",
  end: "inset-y-0 right-0 w-[min(24rem,100vw)] border-l bg-card",
  sheet: "inset-y-0 right-0 w-[min(44rem,100vw)] bg-card sm:border-l",
  wide: "inset-0 bg-card sm:inset-4 sm:mx-auto sm:max-w-[110rem] sm:rounded-xl sm:border",
} as const;

export interface Props {
  label: string;
  onClose: () => void;
  placement?: keyof typeof PLACEMENTS;
  children: ReactNode;
}

export function Modal({ label, onClose, placement = "centre", children }: Props): ReactNode {
  const close: Base.Root.Props["onOpenChange"] = (_, { reason, event }) => {
    // The second half of a double click on the button that opened it lands on the backdrop.
    if (reason !== "outside-press" || !(event instanceof MouseEvent && event.detail > 1)) onClose();
  };
  return (
    <Base.Root open onOpenChange={close}>
      <Base.Portal>
        <Base.Backdrop forceRender className="fixed inset-0 bg-glass" />
        <Base.Popup
          aria-label={label}
          className={clsx("fixed flex flex-col shadow-3 outline-none", PLACEMENTS[placement])}
        >
          {children}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
