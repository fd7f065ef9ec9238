import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FilePath } from "~/components/markdown/FilePath";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { isRecord } from "~/lib/json";
import { parseStructured } from "~/lib/tools/toolResult";
import { isBlank } from "./toolSections";

/** Deeper than this, there is no room left to indent. */
const MAX_DEPTH = 8;

function readableName(name: string): string {
  return revealHiddenChars(name.replace(/^_+(?=.)/, "").replaceAll("_", " "));
}

const PATH_FIELD = /^(path|file_?path|file|files|paths)$/i;

interface Props {
  value: unknown;
  /** The name of the field that holds it. */
  name?: string;
  depth?: number;
}

/** Any value as names and values, at any depth. An MCP tool's result is often JSON inside a string, which is opened too. */
export function ToolFields({ value: given, name = "", depth = 0 }: Props): ReactNode {
  const { t } = useTranslation();
  const value = (typeof given === "string" && parseStructured(given)) || given;

  if (typeof value === "boolean") return t(value ? "tools.yes" : "tools.no");
  if (Array.isArray(value) && value.length > 0 && depth < MAX_DEPTH) {
    return (
      <div className={value.some(isRecord) ? "divide-y divide-line-subtle *:py-1 *:first:pt-0" : undefined}>
        <ShowMoreList items={[...value.entries()]}>
          {([index, item]) => (
            <div key={index}>
              <ToolFields value={item} name={name} depth={depth + 1} />
            </div>
          )}
        </ShowMoreList>
      </div>
    );
  }
  if (isRecord(value) && !isBlank(value) && depth < MAX_DEPTH) {
    const fields = Object.entries(value).filter(([, field]) => !isBlank(field));
    return (
      <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-4">
        {fields.map(([name, field]) => (
          <div key={name} className="contents">
            <dt className="wrap-anywhere text-muted">{readableName(name)}</dt>
            {/* What has fields of its own goes under its name, or each level would be narrower than the last. */}
            <dd className={[field].flat().some(isRecord) ? "col-span-2 mb-1 border-l pl-3" : undefined}>
              <ToolFields value={field} name={name} depth={depth + 1} />
            </dd>
          </div>
        ))}
      </dl>
    );
  }
  if (isBlank(value)) return "–";
  const text = typeof value === "string" ? value.replaceAll("\r\n", "\n") : JSON.stringify(value);
  const shown = <span className="wrap-anywhere whitespace-pre-wrap font-mono">{revealHiddenChars(text)}</span>;
  return typeof value === "string" && PATH_FIELD.test(name) ? <FilePath path={value}>{shown}</FilePath> : shown;
}
