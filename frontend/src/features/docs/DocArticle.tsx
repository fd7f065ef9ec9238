import { Link, useLocation } from "@tanstack/react-router";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { Blocks, ExternalLink, LinkContext, type LinkProps } from "~/components/markdown/MarkdownRenderer";
import { parse } from "~/components/markdown/parse";
import { anchorOf, targetOf } from "./pages";

function DocLink({ href, children }: LinkProps): ReactNode {
  const target = targetOf(href ?? "");
  if (!target) return <ExternalLink href={href}>{children}</ExternalLink>;
  return target.page ? (
    <Link to="/docs/$page" params={{ page: target.page }} hash={target.hash}>
      {children}
    </Link>
  ) : (
    <Link to="." hash={target.hash}>
      {children}
    </Link>
  );
}

/** One of the pages in docs/, scrolled to the heading that the address names. */
export function DocArticle({ text, lang }: { text: string; lang: string }): ReactNode {
  const { hash } = useLocation();
  const tokens = useMemo(() => parse(text), [text]);
  const article = useRef<HTMLElement>(null);
  useEffect(() => {
    const headings = [...(article.current?.querySelectorAll("h2, h3, h4") ?? [])];
    headings.find((heading) => anchorOf(heading.textContent) === hash)?.scrollIntoView();
  }, [hash]);
  return (
    <article ref={article} lang={lang} className="markdown manual min-w-0">
      <LinkContext value={DocLink}>
        <Blocks tokens={tokens} />
      </LinkContext>
    </article>
  );
}
