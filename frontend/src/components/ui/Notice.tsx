import { Alert02Icon, InformationCircleIcon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import type { ReactNode } from "react";
import { Icon } from "./Icon";

const TONES = {
  error: { border: "border-danger/50", icon: "text-danger" },
  attention: { border: "border-attention/50", icon: "text-attention" },
  info: { border: "", icon: "text-muted" },
} as const;

interface Props {
  tone: keyof typeof TONES;
  title: string;
  detail?: string | null;
  actions?: ReactNode;
}

/** Something that happened, why, and what can be done about it. */
export function Notice({ tone, title, detail, actions }: Props): ReactNode {
  const isError = tone === "error";

  return (
    <div
      role={isError ? "alert" : "status"}
      className={clsx("flex flex-wrap items-center gap-3 rounded-lg border bg-card p-3", TONES[tone].border)}
    >
      <div className="flex min-w-56 flex-1 gap-3">
        <Icon icon={isError ? Alert02Icon : InformationCircleIcon} size={20} className={TONES[tone].icon} />
        <div className="wrap-anywhere min-w-0">
          <p className="font-medium">{title}</p>
          {detail && <p className="whitespace-pre-line text-muted">{detail}</p>}
        </div>
      </div>
      {actions && <div className="ml-auto flex flex-wrap gap-2 empty:hidden">{actions}</div>}
    </div>
  );
}
