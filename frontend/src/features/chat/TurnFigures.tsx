import { InformationCircleIcon } from "@hugeicons/core-free-icons";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";

/** A turn's model, tokens and cost, behind a hover, the focus or a tap. `children` are always shown. */
export function TurnFigures({ figures, children }: { figures: string; children?: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const id = useId();
  const [isShown, setShown] = useState(false);

  return (
    <span
      onPointerEnter={() => setShown(true)}
      onPointerLeave={({ pointerType }) => {
        if (pointerType !== "touch") setShown(false);
      }}
    >
      <button
        type="button"
        aria-describedby={id}
        data-own-escape={isShown || undefined}
        // Safari does not focus a button that is tapped, and the next tap elsewhere must close it.
        onClick={({ currentTarget }) => {
          currentTarget.focus();
          setShown(true);
        }}
        onFocus={() => setShown(true)}
        onBlur={() => setShown(false)}
        onKeyDown={({ key }) => {
          if (key === "Escape") setShown(false);
        }}
        className="flex h-8 pointer-coarse:h-10 items-center gap-1.5 rounded-lg px-2 hover:bg-hover"
      >
        <Icon icon={InformationCircleIcon} size={14} />
        <span className="sr-only">{t("chat.figures")}</span>
        {children}
      </button>
      <span
        id={id}
        role="tooltip"
        hidden={!isShown}
        className="wrap-anywhere absolute bottom-full left-0 z-1 max-w-full rounded-lg border bg-card px-2 py-1.5 font-mono text-[11px] text-text shadow-2"
      >
        {figures}
      </span>
    </span>
  );
}
