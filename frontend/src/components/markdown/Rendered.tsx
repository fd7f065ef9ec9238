// An agent's Markdown. Its HTML stays text, and its remote images become links: loading one would tell
// whoever wrote its address what the agent put there.

import type { Tokens } from "marked";
import { createContext, createElement, Fragment, lazy, memo, type ReactNode, Suspense, use } from "react";
import { pathOf, targetOf, WikilinkContext } from "~/lib/wikilinks";
import { AgentFile, localPath } from "./AgentFile";
import { CodeBlock } from "./CodeBlock";
import { type Piece, parse } from "./parse";
import { Wikilink, Wikilinked } from "./Wikilinked";

const Maths = lazy(() => import("./Maths"));
const Diagram = lazy(() => import("./Diagram"));

export type LinkProps = { href?: string; children?: ReactNode };

export function Outward({ href, children }: LinkProps): ReactNode {
  // A relative link would point into Studio's own API, where a click could send a message.
  const target = href && URL.canParse(href) ? new URL(href) : undefined;
  if (!target || target.origin === location.origin || !/^(https?|mailto):$/.test(target.protocol))
    return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** Studio's own texts may link into Studio. */
export const LinkContext = createContext(Outward);

function Anchor(props: LinkProps): ReactNode {
  const [wiki, target] = [use(WikilinkContext), targetOf(props.href ?? "")];
  if (wiki && pathOf(wiki, target) !== undefined) return <Wikilink target={target}>{props.children}</Wikilink>;
  return createElement(use(LinkContext), props);
}

function unescaped(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent,
  );
}

function each<T>(items: T[], render: (item: T) => ReactNode): ReactNode {
  return createElement(Fragment, null, ...items.map(render));
}

function inside({ tokens = [] }: { tokens?: object[] }): ReactNode {
  return each(tokens as Piece[], (piece) => render(piece, false));
}

function table({ header, rows }: Tokens.Table): ReactNode {
  const row = (cells: Tokens.TableCell[]): ReactNode => (
    <tr>
      {each(cells, (cell) =>
        createElement(cell.header ? "th" : "td", { style: { textAlign: cell.align ?? undefined } }, inside(cell)),
      )}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <table tabIndex={0}>
      <thead>{row(header)}</thead>
      <tbody>{each(rows, row)}</tbody>
    </table>
  );
}

function withFile({ type, href, text }: Tokens.Link | Tokens.Image, otherwise: ReactNode): ReactNode {
  const path = localPath(unescaped(href));
  if (!path) return otherwise;
  return (
    <AgentFile path={path} label={text.replace(/[*`]/g, "")} asLink={type === "link"}>
      {otherwise}
    </AgentFile>
  );
}

function render(piece: Piece, growing: boolean): ReactNode {
  switch (piece.type) {
    case "text":
      if (piece.tokens) return inside(piece);
      return piece.text.includes("[[") ? <Wikilinked text={unescaped(piece.text)} /> : unescaped(piece.text);
    case "escape":
      return piece.text;
    case "paragraph":
      return <p>{inside(piece)}</p>;
    case "heading":
      return createElement(`h${Math.min(piece.depth + 1, 6)}`, null, inside(piece));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return createElement(piece.type, null, inside(piece));
    case "codespan":
      return <code>{piece.text}</code>;
    case "br":
    case "html":
      return <br />;
    case "hr":
      return <hr />;
    case "link":
      return withFile(piece, <Anchor href={unescaped(piece.href)}>{inside(piece)}</Anchor>);
    case "def":
      return (
        <p>
          [{piece.tag}]: <Outward href={piece.href}>{piece.title ?? piece.href}</Outward>
        </p>
      );
    case "image":
      return withFile(piece, <Outward href={piece.href}>{piece.text || piece.href}</Outward>);
    case "media":
      return <AgentFile path={piece.path}>{piece.raw}</AgentFile>;
    case "list":
      return createElement(
        piece.ordered ? "ol" : "ul",
        { start: piece.start || undefined },
        each(piece.items, (item) => <li>{inside(item)}</li>),
      );
    case "checkbox":
      return piece.checked ? "☑ " : "☐ ";
    case "table":
      return table(piece);
    case "maths":
      return (
        <Suspense fallback={piece.raw}>
          <Maths formula={piece.text} display={piece.display} />
        </Suspense>
      );
    case "code": {
      const language = piece.lang?.split(/\s/)[0]?.toLowerCase() ?? "";
      const code = <CodeBlock code={piece.text} language={language} />;
      if (language !== "mermaid" || growing) return code;
      return (
        <Suspense fallback={code}>
          <Diagram code={piece.text}>{code}</Diagram>
        </Suspense>
      );
    }
    default:
      return null;
  }
}

/** While a reply grows, only its last block is rendered again. */
const Block = memo(
  function Block({ piece, growing }: { piece: Piece; growing: boolean; whole: boolean }): ReactNode {
    return render(piece, growing);
  },
  (a, b) => a.piece.raw === b.piece.raw && a.growing === b.growing && a.whole === b.whole,
);

export function Blocks({ pieces, growing = false }: { pieces: Piece[]; growing?: boolean }): ReactNode {
  return each(pieces, (piece) => <Block piece={piece} growing={growing && piece === pieces.at(-1)} whole={!growing} />);
}

export default function Rendered({ text, growing }: { text: string; growing: boolean }): ReactNode {
  return <Blocks pieces={parse(text, growing)} growing={growing} />;
}
