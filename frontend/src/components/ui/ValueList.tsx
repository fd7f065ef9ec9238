import type { ReactNode } from "react";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { isRecord } from "~/lib/json";

function Verbatim({ value }: { value: unknown }): ReactNode {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return (
    <pre className="wrap-anywhere min-w-0 whitespace-pre-wrap">{revealHiddenChars(text.replaceAll("\r\n", "\n"))}</pre>
  );
}

/** A tool's arguments or result, field by field, with texts as they are and not as JSON strings. */
export function ValueList({ value }: { value: unknown }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div tabIndex={0} className="max-h-96 overflow-auto font-mono text-xs leading-5">
      {isRecord(value) ? (
        <dl className="grid grid-cols-[fit-content(35%)_1fr] gap-x-4 gap-y-1">
          {Object.entries(value).map(([name, field]) => (
            <div key={name} className="contents">
              <dt className="wrap-anywhere text-muted">{name}</dt>
              <dd className="min-w-0">
                <Verbatim value={field} />
              </dd>
            </div>
          ))}
        </dl>
      ) : (
        <Verbatim value={value} />
      )}
    </div>
  );
}
