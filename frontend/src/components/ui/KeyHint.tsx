import type { ReactNode } from "react";
import { keysLabel } from "~/lib/shortcuts";

/**
 * Marks the control around it as the target of a shortcut. It shows only inside the item that a list's cursor is on,
 * which has the attribute `data-cursor`.
 */
export function KeyHint({ keys: [keys] }: { keys: string[] }): ReactNode {
  return (
    keys && (
      <kbd
        aria-hidden
        data-keys={keys}
        data-label={keysLabel(keys)}
        className="hidden rounded border border-current/40 px-1 font-normal font-sans text-[11px] leading-4 after:content-[attr(data-label)] pointer-fine:sm:in-data-cursor:inline-block"
      />
    )
  );
}
