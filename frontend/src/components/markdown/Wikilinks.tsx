import { type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import { WIKILINK, WikilinkContext, wikilinkPath } from "~/lib/wikilinks";

export function Wikilink({ target, children }: { target: string; children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const wiki = use(WikilinkContext);
  const path = wiki && wikilinkPath(wiki, target);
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

/** Turns each `[[wikilink]]` in a text into a link. Outside a note, the text is unchanged. */
export function TextWithWikilinks({ text }: { text: string }): ReactNode {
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
