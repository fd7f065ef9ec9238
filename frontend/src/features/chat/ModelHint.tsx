import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { usePreferences } from "~/lib/preferences";
import { type MessageDraft, useMessageDraft } from "./drafts";

const HARD_TASK_WORDS =
  /```|\b(debug|refactor|design|architect|prove|analy[sz]e|implement|optimi[sz]e)|调试|重构|设计|证明|分析|实现|优化/i;

/** Guesses a prompt's difficulty from its length and keywords, without asking a model. */
function difficulty({ text, files }: MessageDraft): "light" | "hard" | undefined {
  if (HARD_TASK_WORDS.test(text) || text.length > 1000) return "hard";
  return text.length >= 8 && text.length < 160 && files.length === 0 && !text.startsWith("/") ? "light" : undefined;
}

interface Props {
  session: string;
  current: string;
  offered: string[];
  onChoose: (model: string) => void;
}

export function ModelHint({ session, current, offered, onChoose }: Props): ReactNode {
  const { t } = useTranslation();
  const preferences = usePreferences();
  const kind = difficulty(useMessageDraft(session));
  const model =
    kind === "light"
      ? preferences.preferredBudgetModel
      : !preferences.onlySuggestCheaper && preferences.preferredPremiumModel;
  if (!preferences.smartSuggestionsEnabled || !kind || !model || model === current || !offered.includes(model)) {
    return null;
  }
  return (
    <p className="flex items-center justify-between gap-2 px-2 text-muted text-xs">
      {t(`hints.${kind}`)}
      <Button variant="quiet" onClick={() => onChoose(model)}>
        {t("hints.use", { model })}
      </Button>
    </p>
  );
}
