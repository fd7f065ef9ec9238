import { ArrowLeft01Icon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";

interface Props {
  list: ReactNode;
  /** Pass it while an item is open. A narrow window then shows that item, with a Back button. */
  onBack?: false | (() => void);
  children: ReactNode;
}

/** A list beside what is open in it. A narrow window shows one of the two. */
export function SplitView({ list, onBack, children }: Props): ReactNode {
  const { t } = useTranslation();

  return (
    <div className="flex min-h-0 flex-1">
      <div
        className={clsx(
          "flex min-w-0 shrink-0 flex-col gap-2 border-line-subtle p-2 max-md:w-full md:w-80 md:border-r",
          onBack && "max-md:hidden",
        )}
      >
        {list}
      </div>
      <div className={clsx("flex min-w-0 flex-1 flex-col", !onBack && "max-md:hidden")}>
        {onBack && (
          <Button variant="quiet" icon={ArrowLeft01Icon} className="self-start md:hidden" onClick={onBack}>
            {t("common.back")}
          </Button>
        )}
        {children}
      </div>
    </div>
  );
}

interface RowProps {
  label: string;
  detail?: ReactNode;
  trailing?: ReactNode;
  current?: boolean;
  onClick: () => void;
}

export function SplitViewRow({ label, detail, trailing, current, onClick }: RowProps): ReactNode {
  return (
    <button
      type="button"
      aria-current={current || undefined}
      onClick={onClick}
      className="flex w-full shrink-0 items-center gap-2 rounded-lg px-2 py-1.5 text-left -outline-offset-2 hover:bg-hover aria-[current]:bg-active"
    >
      <span className="min-w-0 flex-1">
        <span className="block truncate" title={label}>
          {label}
        </span>
        {detail && <span className="block truncate text-muted text-xs">{detail}</span>}
      </span>
      {trailing && <span className="shrink-0 text-muted text-xs">{trailing}</span>}
    </button>
  );
}
