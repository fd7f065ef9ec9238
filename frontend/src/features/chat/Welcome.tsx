import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { appendToComposer, useMessageDraft } from "./drafts";

const SUGGESTIONS = {
  coding: ["project", "review", "tests", "diagram"],
  tools: ["workspace", "script", "remember", "diagram"],
  wordsOnly: ["compare", "draft", "explain", "diagram"],
} as const;

function abilityOf({ kind, capabilities }: Schemas["Backend"]): keyof typeof SUGGESTIONS {
  if (kind === "acp") return "coding";
  return capabilities.tools ? "tools" : "wordsOnly";
}

/** An empty chat, with things to try that its backend can do. */
export function Welcome({ session, backend }: { session: string; backend?: Schemas["Backend"] }): ReactNode {
  const { t } = useTranslation();
  const hasText = useMessageDraft(session).text !== "";

  return (
    <div className="flex min-h-0 flex-1 overflow-y-auto">
      <div className="m-auto grid w-full max-w-xl grid-cols-1 gap-3 p-6 text-center">
        <p className="font-editorial text-4xl">{t("chat.welcome")}</p>
        <p className="text-balance text-muted">{t("chat.welcomeDetail")}</p>
        {backend?.selectable && (
          <ul
            aria-label={t("suggestions.title")}
            className={clsx("mt-4 grid grid-cols-[repeat(auto-fit,minmax(14rem,1fr))] gap-2", hasText && "invisible")}
          >
            {SUGGESTIONS[abilityOf(backend)].map((name) => (
              <li key={name}>
                <button
                  type="button"
                  onClick={() => appendToComposer(session, t(`suggestions.${name}`))}
                  className="size-full rounded-lg border border-line-subtle px-3 py-2 text-left text-muted hover:bg-hover hover:text-text"
                >
                  {t(`suggestions.${name}`)
                    .trim()
                    .replace(/[:：]$/, "…")}
                </button>
              </li>
            ))}
          </ul>
        )}
      </div>
    </div>
  );
}
