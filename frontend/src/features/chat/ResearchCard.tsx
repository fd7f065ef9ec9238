import { Search01Icon } from "@hugeicons/core-free-icons";
import { createElement, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Blocks, ExternalLink } from "~/components/markdown/MarkdownRenderer";
import { linksIn, type MarkdownToken, parse } from "~/components/markdown/parse";
import { Disclosure } from "~/components/ui/Disclosure";
import { Icon } from "~/components/ui/Icon";
import type { Schemas } from "~/lib/api/client";
import { type Source, sourcesOf } from "./sources";

function Section({ tokens }: { tokens: MarkdownToken[] }): ReactNode {
  const [first, ...rest] = tokens;
  const body = (shown: MarkdownToken[]): ReactNode => (
    <div className="markdown min-w-0">
      <Blocks tokens={shown} />
    </div>
  );
  if (first?.type !== "heading") return tokens.length > 0 && <div className="px-3 py-1">{body(tokens)}</div>;
  return (
    <Disclosure
      startsOpen
      summary={<span className="font-heading font-semibold text-text">{first.text.replace(/[*_`]/g, "")}</span>}
    >
      {body(rest)}
    </Disclosure>
  );
}

function SourceLine({ source: { url, title, excerpt, isCited, seen } }: { source: Source }): ReactNode {
  const { t } = useTranslation();
  return (
    <li className="wrap-anywhere [&_a]:text-link [&_a]:underline">
      <ExternalLink href={url}>{title}</ExternalLink>
      <p className="text-muted text-xs">
        {[new URL(url).host, isCited && t("research.cited"), seen && t(`research.${seen}`)].filter(Boolean).join(" · ")}
        {!seen && <span className="ml-2 text-warning">{t("research.unseen")}</span>}
      </p>
      <p className="line-clamp-2 text-muted text-xs">{excerpt}</p>
    </li>
  );
}

/** Shows a reply based on a web search as collapsible sections with a list of sources. */
export default function ResearchCard({ text, tools }: { text: string; tools: Schemas["Tool"][] }): ReactNode {
  const { t } = useTranslation();
  const tokens = parse(text);
  const sources = sourcesOf(tools, linksIn(tokens));
  const sections: MarkdownToken[][] = [[]];
  for (const token of tokens) {
    if ((token.type === "heading" && token.depth <= 3) || token.type === "footnoteList") sections.push([]);
    sections.at(-1)?.push(token);
  }

  return (
    <section
      data-footnote-scope
      aria-label={t("research.title")}
      className="grid grid-cols-1 gap-1 rounded-xl border bg-card p-1"
    >
      <p className="flex items-center gap-2 px-3 pt-2 text-muted text-xs">
        <Icon icon={Search01Icon} size={14} />
        {t("research.title")}
      </p>
      {createElement("div", null, ...sections.map((section) => createElement(Section, { tokens: section })))}
      <Disclosure
        startsOpen={sources.length <= 5}
        summary={t("research.sources", { count: sources.length })}
        className="border-line-subtle border-t pt-1"
      >
        <ol className="grid list-decimal gap-2 pl-5">
          {sources.map((source) => (
            <SourceLine key={source.url} source={source} />
          ))}
        </ol>
      </Disclosure>
    </section>
  );
}
