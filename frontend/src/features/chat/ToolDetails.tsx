// What a step opens to: its arguments and result in a readable form, or exactly as they were.

import clsx from "clsx";
import { createElement, type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { CodeBlock } from "~/components/markdown/CodeBlock";
import { FilePath } from "~/components/markdown/FilePath";
import { Markdown } from "~/components/markdown/Markdown";
import { ExternalLink } from "~/components/markdown/MarkdownRenderer";
import { Button } from "~/components/ui/Button";
import { CopyButton } from "~/components/ui/CopyButton";
import { Diff } from "~/components/ui/Diff";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import type { Schemas } from "~/lib/api/client";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { Plan } from "./Plan";
import { ToolFields } from "./ToolFields";
import { type Entry, type Section, sectionsOf } from "./toolSections";

const FRAME = "rounded-lg border border-line-subtle bg-bg";

const visible = (text: string): string => revealHiddenChars(text.replaceAll("\r\n", "\n"));

function Scroller({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div tabIndex={0} className={clsx("relative max-h-80 min-w-0 overflow-auto", className)}>
      {children}
    </div>
  );
}

function Verbatim({ text, label, prompt }: { text: string; label: string; prompt?: string }): ReactNode {
  return (
    <div className={clsx("flex items-start", FRAME)}>
      <Scroller className="flex-1 py-1.5 pl-3">
        <pre
          data-prompt={prompt}
          className="wrap-anywhere whitespace-pre-wrap before:text-muted before:content-[attr(data-prompt)]"
        >
          {visible(text)}
        </pre>
      </Scroller>
      <CopyButton text={text} label={label} />
    </div>
  );
}

/** Lines in Hermes's form, `12|content`. */
function NumberedLines({ text }: { text: string }): ReactNode {
  return (
    <div className="font-mono">
      <ShowMoreList items={[...visible(text).split("\n").entries()]}>
        {([index, line]) => {
          const [, number, content = line] = /^ *(\d+)\|(.*)$/.exec(line) ?? [];
          return (
            <div key={index} className="flex gap-3">
              <span className="min-w-8 shrink-0 select-none text-right text-muted">{number}</span>
              <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">{content}</span>
            </div>
          );
        }}
      </ShowMoreList>
    </div>
  );
}

function EntryView({ title, url, text, error }: Entry): ReactNode {
  return (
    <li className="wrap-anywhere [&_a]:text-link [&_a]:underline">
      <p className="font-medium">{url ? <ExternalLink href={url}>{title}</ExternalLink> : title}</p>
      {url && url !== title && <p className="truncate font-mono text-muted">{url}</p>}
      <p className="whitespace-pre-wrap text-muted">{text}</p>
      {error && <p className="text-danger">{error}</p>}
    </li>
  );
}

function SectionView({ section }: { section: Section }): ReactNode {
  const { t } = useTranslation();
  switch (section.view) {
    case "command":
      return <Verbatim text={section.text} label={t("tools.copyCommand")} prompt="$ " />;
    case "output":
      return <Verbatim text={section.text} label={t("tools.copyText")} />;
    case "numbered":
      return (
        <Scroller className={clsx("p-1.5", FRAME)}>
          <NumberedLines text={section.text} />
        </Scroller>
      );
    case "code":
      return (
        <Scroller className="markdown">
          <CodeBlock code={visible(section.text)} copied={section.text} language={section.language} />
        </Scroller>
      );
    case "diff":
      return (
        <Scroller>
          <Diff text={section.text} />
        </Scroller>
      );
    case "markdown":
      return <Markdown text={section.text} streaming={false} />;
    case "error":
      return <p className="wrap-anywhere whitespace-pre-wrap text-danger">{visible(section.text)}</p>;
    case "note":
      return <Scroller className="wrap-anywhere whitespace-pre-wrap text-muted">{visible(section.text)}</Scroller>;
    case "matches":
      return (
        <Scroller className={clsx("grid grid-cols-1 gap-2 p-1.5", FRAME)}>
          {section.files.map(({ path, lines }) => (
            <div key={path}>
              <p className="wrap-anywhere px-1.5 font-medium font-mono">
                <FilePath path={path}>{visible(path)}</FilePath>
              </p>
              <NumberedLines text={lines} />
            </div>
          ))}
        </Scroller>
      );
    case "entries":
      return (
        <Scroller>
          {createElement(
            "ol",
            { className: "grid grid-cols-1 gap-2" },
            ...section.entries.map((entry) => createElement(EntryView, entry)),
          )}
        </Scroller>
      );
    case "checklist":
      return <Plan steps={section.items} label={t("plan.asItWas")} />;
    case "fields":
      return (
        <Scroller>
          <p className="font-medium">{t(`tools.${section.of}`)}</p>
          <ToolFields value={section.value} />
        </Scroller>
      );
  }
}

export function ToolDetails({ tool }: { tool: Schemas["Tool"] }): ReactNode {
  const { t } = useTranslation();
  const [isRaw, setRaw] = useState(false);
  const sections = useMemo(() => sectionsOf(tool), [tool]);

  const raw = (): ReactNode => (
    <>
      <Verbatim
        text={JSON.stringify({ name: tool.name, arguments: tool.arguments }, null, 2)}
        label={t("tools.copyCall")}
      />
      {tool.result && <Verbatim text={tool.result} label={t("tools.copyResult")} />}
    </>
  );

  return (
    <div className="grid grid-cols-1 gap-2 text-xs leading-5">
      {isRaw
        ? raw()
        : [...sections.entries()].map(([index, section]) => (
            <SectionView key={`${section.view}${index}`} section={section} />
          ))}
      <Button variant="quiet" className="-my-1 -ml-3 justify-self-start" onClick={() => setRaw(!isRaw)}>
        {t(isRaw ? "tools.showReadable" : "tools.showRaw")}
      </Button>
    </div>
  );
}
