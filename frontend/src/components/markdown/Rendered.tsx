// An agent's Markdown. Its HTML stays text, and its images become links: loading one would tell
// whoever wrote its address what the agent put there.

import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import remend from "remend";
import { CodeBlock } from "./CodeBlock";

function Outward({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  // A relative link would point into Studio's own API, where a click could send a message.
  const target = href && URL.canParse(href) ? new URL(href) : undefined;
  if (!target || target.origin === location.origin) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: Outward,
  img: ({ src, alt }) => <Outward href={src}>{alt || src}</Outward>,
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    const language = String(code.properties.className ?? "").replace("language-", "");
    return <CodeBlock code={text.replace(/\n$/, "")} language={language.toLowerCase()} />;
  },
};

const PLUGINS = [remarkGfm];

export default function Rendered({ text, growing }: { text: string; growing: boolean }): ReactNode {
  return (
    <ReactMarkdown components={COMPONENTS} remarkPlugins={PLUGINS}>
      {growing ? remend(text) : text}
    </ReactMarkdown>
  );
}
