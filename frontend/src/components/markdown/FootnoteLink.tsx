import type { MouseEvent, ReactNode } from "react";
import { useTranslation } from "react-i18next";

interface Props {
  number: number;
  /** Where it leads: from the mark to the note, or back. */
  to: "note" | "mark";
  title?: string;
}

/** A page has many replies that each number their notes from 1, so the other end is looked for nearby and not by id. */
export function FootnoteLink({ number, to, title }: Props): ReactNode {
  const { t } = useTranslation();

  const follow = ({ currentTarget }: MouseEvent): void => {
    const scope = currentTarget.closest("[data-footnote-scope]") ?? currentTarget.closest(".markdown");
    const target = scope?.querySelector<HTMLElement>(`[data-footnote-${to}="${number}"]`);
    target?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: "nearest" });
  };

  return (
    <button
      type="button"
      data-footnote-mark={to === "note" ? number : undefined}
      aria-label={t(to === "note" ? "markdown.footnote" : "markdown.backFromFootnote", { number })}
      title={title}
      onClick={follow}
      className="scroll-m-12 rounded-sm px-0.5 text-link leading-normal hover:underline"
    >
      {to === "note" ? number : "↩\ufe0e"}
    </button>
  );
}
