import { type ReactNode, useId } from "react";
import { useSoughtSetting } from "./useSoughtSetting";

/** Spread these on the control, so that the row names and describes it. */
export interface Labelling {
  "aria-labelledby": string;
  "aria-describedby": string;
}

interface Props {
  label: string;
  description?: ReactNode;
  children: ReactNode | ((labelling: Labelling) => ReactNode);
}

export function SettingsRow({ label, description, children }: Props): ReactNode {
  const row = useSoughtSetting(label);
  const labelId = useId();
  const descriptionId = useId();

  return (
    <div
      ref={row}
      className="flex flex-col gap-x-6 gap-y-2 border-line-subtle border-t px-4 py-3 first:border-t-0 sm:flex-row sm:items-center"
    >
      <div className="wrap-anywhere min-w-0 flex-1">
        <div id={labelId} className="font-medium">
          {label}
        </div>
        <div id={descriptionId} className="text-muted">
          {description}
        </div>
      </div>
      <div className="flex shrink-0 flex-wrap items-center gap-2">
        {typeof children === "function"
          ? children({ "aria-labelledby": labelId, "aria-describedby": descriptionId })
          : children}
      </div>
    </div>
  );
}
