import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import type { Suggestion } from "./slashCommands";

interface Props {
  /** An option's id is this, a hyphen and its index. */
  id: string;
  label: string;
  suggestions: Suggestion[];
  highlighted: number;
  onChoose: (suggestion: Suggestion) => void;
}

export function SlashMenu({ id, label, suggestions, highlighted, onChoose }: Props): ReactNode {
  const { t } = useTranslation();

  useEffect(() => {
    document.getElementById(`${id}-${highlighted}`)?.scrollIntoView({ block: "nearest" });
  }, [id, highlighted]);

  return (
    <div
      id={id}
      role="listbox"
      tabIndex={0}
      aria-label={label}
      onMouseDown={(event) => event.preventDefault()}
      className="absolute inset-x-0 bottom-full z-1 mb-2 max-h-[min(26rem,45dvh)] scroll-py-1 overflow-y-auto rounded-lg border bg-card p-1 shadow-2"
    >
      {suggestions.map((suggestion, index) => (
        <button
          key={suggestion.text}
          id={`${id}-${index}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === highlighted}
          onClick={() => onChoose(suggestion)}
          className="flex w-full items-baseline gap-3 rounded-md p-2 text-left hover:bg-hover aria-selected:bg-active"
        >
          <code
            className={suggestion.hint || suggestion.kind ? "max-w-2/3 shrink-0 truncate" : "wrap-anywhere min-w-0"}
          >
            {suggestion.text}
          </code>
          <span className="min-w-0 flex-1 truncate text-muted text-xs">{suggestion.hint}</span>
          {suggestion.kind && (
            <span className="shrink-0 text-muted text-xs">{t(`slash.kinds.${suggestion.kind}`)}</span>
          )}
        </button>
      ))}
    </div>
  );
}
