import { Search01Icon } from "@hugeicons/core-free-icons";
import { createElement, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/Disclosure";
import { Icon } from "~/components/Icon";
import { linksIn, type Piece, parse } from "~/components/markdown/parse";
import { Blocks, Outward } from "~/components/markdown/Rendered";
import type { Schemas } from "~/lib/api";
import { type Source, sourcesOf } from "./sources";

function Section({ pieces }: { pieces: Piece[] }): ReactNode {
  const [first, ...rest] = pieces;
  const body = (shown: Piece[]): ReactNode => (
    <div className="markdown min-w-0">
      <Blocks pieces={shown} />
    </div>
  );
  if (first?.type !== "heading") return pieces.length > 0 && <div className="px-3 py-1">{body(pieces)}</div>;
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
      <Outward href={url}>{title}</Outward>
      <p className="text-muted text-xs">
        {[new URL(url).host, isCited && t("research.cited"), seen && t(`research.${seen}`)].filter(Boolean).join(" · ")}
        {!seen && <span className="ml-2 text-warning">{t("research.unseen")}</span>}
      </p>
      <p className="line-clamp-2 text-muted text-xs">{excerpt}</p>
    </li>
  );
}

/** A reply that came of searching the web: its sections, and its sources. */
export default function ResearchCard({ text, tools }: { text: string; tools: Schemas["Tool"][] }): ReactNode {
  const [{ t }, pieces] = [useTranslation(), parse(text)];
  const sources = sourcesOf(tools, linksIn(pieces));
  const sections: Piece[][] = [[]];
  for (const piece of pieces) {
    if (piece.type === "heading" && piece.depth <= 3) sections.push([]);
    sections.at(-1)?.push(piece);
  }
  return (
    <section aria-label={t("research.title")} className="grid grid-cols-1 gap-1 rounded-xl border bg-card p-1">
      <p className="flex items-center gap-2 px-3 pt-2 text-muted text-xs">
        <Icon icon={Search01Icon} size={14} />
        {t("research.title")}
      </p>
      {createElement("div", null, ...sections.map((section) => createElement(Section, { pieces: section })))}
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
