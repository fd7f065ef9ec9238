// Renders an agent's Markdown. HTML stays text. Remote images become links, because loading one could leak data through
// its URL.

import type { Tokens } from "marked";
import { createContext, createElement, Fragment, lazy, memo, type ReactNode, Suspense, use } from "react";
import { WikilinkContext, wikilinkPath, wikilinkTarget } from "~/lib/wikilinks";
import { AgentFile, localPath } from "./AgentFile";
import { CodeBlock } from "./CodeBlock";
import { type MarkdownToken, parse } from "./parse";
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

function unescaped(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent,
  );
}

function renderEach<T>(items: T[], render: (item: T) => ReactNode): ReactNode {
  return createElement(Fragment, null, ...items.map(render));
}

function renderChildren({ tokens = [] }: { tokens?: object[] }): ReactNode {
  return renderEach(tokens as MarkdownToken[], (token) => render(token, false));
}

function renderTable({ header, rows }: Tokens.Table): ReactNode {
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
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <table tabIndex={0}>
      <thead>{row(header)}</thead>
      <tbody>{renderEach(rows, row)}</tbody>
    </table>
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
      return <p>{renderChildren(token)}</p>;
    case "heading":
      return createElement(`h${Math.min(token.depth + 1, 6)}`, null, renderChildren(token));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return createElement(token.type, null, renderChildren(token));
    case "codespan":
      return <code>{token.text}</code>;
    case "br":
    case "html":
      return <br />;
    case "hr":
      return <hr />;
    case "link":
      return renderFileOr(token, <Anchor href={unescaped(token.href)}>{renderChildren(token)}</Anchor>);
    case "def":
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
        { start: token.start || undefined },
        renderEach(token.items, (item) => <li>{renderChildren(item)}</li>),
      );
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return renderTable(token);
    case "maths":
      return (
        <Suspense fallback={token.raw}>
          <Maths formula={token.text} display={token.display} />
        </Suspense>
      );
    case "code": {
      const language = token.lang?.split(/\s/)[0]?.toLowerCase() ?? "";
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
