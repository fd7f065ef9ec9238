import { type ReactNode, use, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { CopyButton } from "~/components/ui/CopyButton";
import type { Span } from "./highlight";
import { CodeActionContext } from "./Markdown";

/** While code is streaming, highlighting waits for a pause of this length. */
const SETTLE_MS = 80;

interface Props {
  code: string;
  language: string;
  /** What is copied, if it is not `code`. */
  copied?: string;
}

export function CodeBlock({ code, language, copied = code }: Props): ReactNode {
  const { t } = useTranslation();
  const action = use(CodeActionContext);
  const [coloured, setColoured] = useState<{ code: string; spans: Span[] }>();

  useEffect(() => {
    let current = true;
    const colour = async (): Promise<void> => {
      const spans = await (await import("./highlight")).highlight(code, language);
      if (current && spans) setColoured({ code, spans });
    };
    // If highlighting fails, the code is still shown as plain text.
    const timer = setTimeout(() => {
      if (language) colour().catch(console.warn);
    }, SETTLE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [code, language]);

  const known = coloured && code.startsWith(coloured.code) ? coloured : { code: "", spans: [] };

  return (
    <figure dir="ltr" className="rounded-lg border bg-panel">
      <figcaption className="flex min-h-8 items-center justify-between border-line-subtle border-b pl-3 font-mono text-muted text-xs">
        <span className="flex-1">{language}</span>
        {action?.(code, language)}
        <CopyButton text={copied} label={t("chat.copyCode")} />
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre tabIndex={0} className="overflow-x-auto p-3 code-text">
        <code>
          {known.spans.map(({ key, text, color }) => (
            <span key={key} style={{ color }}>
              {text}
            </span>
          ))}
          {code.slice(known.code.length)}
        </code>
      </pre>
    </figure>
  );
}
