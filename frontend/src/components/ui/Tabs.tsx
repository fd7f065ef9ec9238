import { Tabs as Base } from "@base-ui/react/tabs";
import type { ReactNode } from "react";

/** `tabs` maps each title to its content. */
export function Tabs({ label, tabs }: { label: string; tabs: Record<string, ReactNode> }): ReactNode {
  const entries = [...Object.entries(tabs).entries()];

  return (
    <Base.Root defaultValue={0}>
      <Base.List aria-label={label} className="flex border-line-subtle border-b px-2">
        {entries.map(([index, [title]]) => (
          <Base.Tab
            key={title}
            value={index}
            className="h-9 flex-1 border-transparent border-b-2 text-muted text-xs -outline-offset-2 aria-selected:border-text aria-selected:text-text"
          >
            {title}
          </Base.Tab>
        ))}
      </Base.List>
      {entries.map(([index, [title, content]]) => (
        <Base.Panel key={title} value={index} className="grid grid-cols-1 gap-2 p-3 -outline-offset-2">
          {content}
        </Base.Panel>
      ))}
    </Base.Root>
  );
}
