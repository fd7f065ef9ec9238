// Renders an agent's Markdown. HTML stays text. Remote images become links, because loading one could leak data through
// its URL.

import i18next from "i18next";
import type { Tokens } from "marked";
import { createContext, createElement, Fragment, lazy, memo, type ReactNode, Suspense, use } from "react";
import { WikilinkContext, wikilinkPath, wikilinkTarget } from "~/lib/wikilinks";
import { AgentFile, localPath } from "./AgentFile";
import { CodeBlock } from "./CodeBlock";
import { directionOf } from "./direction";
import { unescaped } from "./entities";
import { FilePath } from "./FilePath";
import { FootnoteLink } from "./FootnoteLink";
import { FileOpenerContext } from "./fileContexts";
import { looksLikePath, withoutLine } from "./filePaths";
import type { FootnoteListToken } from "./footnotes";
import { type MarkdownToken, parse } from "./parse";
import { TableMenu } from "./TableMenu";
import { TextWithWikilinks, Wikilink } from "./Wikilinks";

const Maths = lazy(() => import("./Maths"));
const Diagram = lazy(() => import("./Diagram"));

export type LinkProps = { href?: string; children?: ReactNode };

export function ExternalLink({ href, children }: LinkProps): ReactNode {
  // A relative link would point into Studio's own API, where a click could send a message.
  const target = href && URL.canParse(href) ? new URL(href) : undefined;
  if (!target || target.origin === location.origin || !/^(https?|mailto):$/.test(target.protocol)) {
    return <span title={href}>{children}</span>;
  }
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** The component that renders links. The docs replace it, because they may link into Studio. */
export const LinkContext = createContext(ExternalLink);

function Anchor(props: LinkProps): ReactNode {
  const wiki = use(WikilinkContext);
  const target = wikilinkTarget(props.href ?? "");
  if (wiki && wikilinkPath(wiki, target) !== undefined) return <Wikilink target={target}>{props.children}</Wikilink>;
  return createElement(use(LinkContext), props);
}

function renderEach<T>(items: T[], render: (item: T) => ReactNode): ReactNode {
  return createElement(Fragment, null, ...items.map(render));
}

function renderChildren({ tokens = [] }: { tokens?: object[] }): ReactNode {
  return renderEach(tokens as MarkdownToken[], (token) => render(token, false));
}

function renderTable(table: Tokens.Table): ReactNode {
  const row = (cells: Tokens.TableCell[]): ReactNode => (
    <tr>
      {renderEach(cells, (cell) =>
        createElement(
          cell.header ? "th" : "td",
          { style: { textAlign: cell.align ?? undefined } },
          renderChildren(cell),
        ),
      )}
    </tr>
  );

  return (
    <div dir={directionOf(table.raw)} className="flex items-start gap-1">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <table tabIndex={0}>
        <thead>{row(table.header)}</thead>
        <tbody>{renderEach(table.rows, row)}</tbody>
      </table>
      <TableMenu table={table} />
    </div>
  );
}

function renderFootnotes({ raw, notes }: FootnoteListToken): ReactNode {
  return (
    <ol dir={directionOf(raw)} aria-label={i18next.t("markdown.footnotes")} className="footnotes">
      {renderEach(notes, (note) => (
        <li tabIndex={-1} data-footnote-note={note.number}>
          {renderChildren(note)} {note.isCited && <FootnoteLink number={note.number} to="mark" />}
        </li>
      ))}
    </ol>
  );
}

function renderMaths(formula: string, display: boolean, source: string): ReactNode {
  return (
    <Suspense fallback={source}>
      <Maths formula={formula} display={display} />
    </Suspense>
  );
}

/** A path in a link's text must not become a button inside the link. */
function renderLink(link: Tokens.Link): ReactNode {
  return (
    <FileOpenerContext value={undefined}>
      <Anchor href={unescaped(link.href)}>{renderChildren(link)}</Anchor>
    </FileOpenerContext>
  );
}

function renderFileOr({ type, href, text }: Tokens.Link | Tokens.Image, fallback: ReactNode): ReactNode {
  const path = localPath(unescaped(href));
  if (!path) return fallback;
  return (
    <AgentFile path={path} label={text.replace(/[*`]/g, "")} asLink={type === "link"}>
      {fallback}
    </AgentFile>
  );
}

function render(token: MarkdownToken, streaming: boolean): ReactNode {
  switch (token.type) {
    case "text":
      if (token.tokens) return renderChildren(token);
      return token.text.includes("[[") ? <TextWithWikilinks text={unescaped(token.text)} /> : unescaped(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return <p dir={directionOf(token.raw)}>{renderChildren(token)}</p>;
    case "heading":
      return createElement(`h${Math.min(token.depth + 1, 6)}`, { dir: directionOf(token.raw) }, renderChildren(token));
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, renderChildren(token));
    case "styled":
      return createElement(token.element, null, renderChildren(token));
    case "blockquote":
      return <blockquote dir={directionOf(token.raw)}>{renderChildren(token)}</blockquote>;
    case "alert":
      return (
        <blockquote role="note" dir={directionOf(token.raw)} data-alert={token.kind}>
          <strong>{i18next.t(`markdown.alerts.${token.kind}`)}</strong>
          {renderChildren(token)}
        </blockquote>
      );
    case "details":
      return (
        <details open={token.startsOpen} dir={directionOf(token.raw)}>
          <summary>
            {token.summary.length > 0 ? renderChildren({ tokens: token.summary }) : i18next.t("markdown.details")}
          </summary>
          {renderChildren(token)}
        </details>
      );
    case "footnoteMark":
      if (!token.number) return token.raw;
      return (
        <sup>
          <FootnoteLink number={token.number} to="note" title={token.note} />
        </sup>
      );
    case "footnoteList":
      return renderFootnotes(token);
    case "codespan": {
      const code = <code>{token.text}</code>;
      return looksLikePath(token.text) ? <FilePath path={withoutLine(token.text)}>{code}</FilePath> : code;
    }
    case "br":
    case "html":
      return <br />;
    case "hr":
      return <hr />;
    case "link":
      return renderFileOr(token, renderLink(token));
    case "def":
      if (!/^https?:/.test(token.href)) return <p>{token.raw.trim()}</p>;
      return (
        <p>
          [{token.tag}]: <ExternalLink href={token.href}>{token.title ?? token.href}</ExternalLink>
        </p>
      );
    case "image":
      return renderFileOr(token, <ExternalLink href={token.href}>{token.text || token.href}</ExternalLink>);
    case "media":
      return <AgentFile path={token.path}>{token.raw}</AgentFile>;
    case "list":
      return createElement(
        token.ordered ? "ol" : "ul",
        { start: token.ordered ? token.start : undefined, dir: directionOf(token.raw) },
        renderEach(token.items, (item) => <li className={item.task ? "task" : undefined}>{renderChildren(item)}</li>),
      );
    case "checkbox":
      return (
        <span
          role="img"
          aria-label={i18next.t(token.checked ? "plan.completed" : "plan.pending")}
          className="checkbox"
          data-checked={token.checked || undefined}
        />
      );
    case "table":
      return renderTable(token);
    case "maths":
      return renderMaths(token.text, token.display, token.raw);
    case "code": {
      const language = token.lang?.split(/\s/)[0]?.toLowerCase() ?? "";
      if (language === "math" && !streaming) return renderMaths(token.text, true, token.text);
      const code = <CodeBlock code={token.text} language={language} />;
      if (language !== "mermaid" || streaming) return code;
      return (
        <Suspense fallback={code}>
          <Diagram code={token.text}>{code}</Diagram>
        </Suspense>
      );
    }
    default:
      return null;
  }
}

/** While a reply grows, only its last block is rendered again. */
const Block = memo(
  function Block({ token, streaming }: { token: MarkdownToken; streaming: boolean; isComplete: boolean }): ReactNode {
    return render(token, streaming);
  },
  (a, b) => a.token.raw === b.token.raw && a.streaming === b.streaming && a.isComplete === b.isComplete,
);

export function Blocks({ tokens, streaming = false }: { tokens: MarkdownToken[]; streaming?: boolean }): ReactNode {
  return renderEach(tokens, (token) => (
    <Block token={token} streaming={streaming && token === tokens.at(-1)} isComplete={!streaming} />
  ));
}

export default function MarkdownRenderer({ text, streaming }: { text: string; streaming: boolean }): ReactNode {
  return <Blocks tokens={parse(text, streaming)} streaming={streaming} />;
}
