import { Link, useLocation } from "@tanstack/react-router";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { parse } from "~/components/markdown/parse";
import { Blocks, LinkContext, type LinkProps, Outward } from "~/components/markdown/Rendered";
import { anchorOf, targetOf } from "./pages";

function ManualLink({ href, children }: LinkProps): ReactNode {
  const target = targetOf(href ?? "");
  if (!target) return <Outward href={href}>{children}</Outward>;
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
export function Prose({ text, lang }: { text: string; lang: string }): ReactNode {
  const [{ hash }, pieces] = [useLocation(), useMemo(() => parse(text), [text])];
  const article = useRef<HTMLElement>(null);
  useEffect(() => {
    const headings = [...(article.current?.querySelectorAll("h2, h3, h4") ?? [])];
    headings.find((heading) => anchorOf(heading.textContent) === hash)?.scrollIntoView();
  }, [hash]);
  return (
    <article ref={article} lang={lang} className="markdown manual min-w-0">
      <LinkContext value={ManualLink}>
        <Blocks pieces={pieces} />
      </LinkContext>
    </article>
  );
}
