import type { ReactNode } from "react";
import { CopyButton } from "./CopyButton";

/** `label` names the button that copies it. */
export function CopyableText({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <div className="flex items-center justify-between gap-2 rounded-lg border border-line-subtle py-1 pr-1 pl-3">
      <code className="min-w-0 select-all break-all font-mono text-xs">{text}</code>
      <CopyButton text={text} label={label} />
    </div>
  );
}
