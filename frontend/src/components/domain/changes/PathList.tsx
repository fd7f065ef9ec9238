import { type ReactNode, useId } from "react";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { formatCount } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";

interface Props {
  title: string;
  items: { text: string; note?: string; actions?: ReactNode }[];
}

/** A titled list of paths or commands, or nothing if it is empty. */
export function PathList({ title, items }: Props): ReactNode {
  const id = useId();
  if (items.length === 0) return null;

  return (
    <section aria-labelledby={id} className="grid grid-cols-1 gap-1">
      <h3 className="font-medium">
        <span id={id}>{title}</span> <span className="font-mono text-muted text-xs">{formatCount(items.length)}</span>
      </h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div tabIndex={0} className="max-h-64 divide-y divide-line-subtle overflow-y-auto rounded-lg border bg-panel">
        <ShowMoreList items={[...items.entries()]}>
          {([index, { text, note, actions }]) => (
            <div key={index} className="wrap-anywhere grid grid-cols-1 gap-1 px-3 py-1.5">
              <p className="font-mono text-xs">{revealHiddenChars(text)}</p>
              {note && <p className="text-muted text-xs">{note}</p>}
              {actions && <div className="flex flex-wrap gap-2 pb-1 empty:hidden">{actions}</div>}
            </div>
          )}
        </ShowMoreList>
      </div>
    </section>
  );
}
