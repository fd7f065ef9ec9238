import { type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import { pathOf, WIKILINK, WikilinkContext } from "~/lib/wikilinks";

export function Wikilink({ target, children }: { target: string; children: ReactNode }): ReactNode {
  const [{ t }, wiki] = [useTranslation(), use(WikilinkContext)];
  const path = wiki && pathOf(wiki, target);
  return path ? (
    <button type="button" className="text-left text-link underline" onClick={() => wiki.open(path)}>
      {children}
    </button>
  ) : (
    <span title={t("knowledge.broken")} className="text-danger underline decoration-dashed">
      {children}
    </span>
  );
}

/** Outside a note, it stays as it is. */
export function Wikilinked({ text }: { text: string }): ReactNode {
  if (!use(WikilinkContext)) return text;
  const parts: ReactNode[] = [];
  let end = 0;
  for (const { 0: whole, 1: target = "", 2: shown, index } of text.matchAll(WIKILINK)) {
    parts.push(
      text.slice(end, index),
      <Wikilink key={index} target={target}>
        {shown || target}
      </Wikilink>,
    );
    end = index + whole.length;
  }
  return [...parts, text.slice(end)];
}
