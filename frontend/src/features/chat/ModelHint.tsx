import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { usePreferences } from "~/lib/preferences";
import { type Draft, useDraft } from "./drafts";

const DEMANDING =
  /```|\b(debug|refactor|design|architect|prove|analy[sz]e|implement|optimi[sz]e)|调试|重构|设计|证明|分析|实现|优化/i;

/** A guess from the draft's length and words. No model is asked. */
function difficulty({ text, files }: Draft): "light" | "hard" | undefined {
  if (DEMANDING.test(text) || text.length > 1000) return "hard";
  return text.length >= 8 && text.length < 160 && files.length === 0 && !text.startsWith("/") ? "light" : undefined;
}

interface Props {
  session: string;
  current: string;
  offered: string[];
  onChoose: (model: string) => void;
}

export function ModelHint({ session, current, offered, onChoose }: Props): ReactNode {
  const [{ t }, wishes, kind] = [useTranslation(), usePreferences(), difficulty(useDraft(session))];
  const model =
    kind === "light" ? wishes.preferredBudgetModel : !wishes.onlySuggestCheaper && wishes.preferredPremiumModel;
  if (!wishes.smartSuggestionsEnabled || !kind || !model || model === current || !offered.includes(model)) return null;
  return (
    <p className="flex items-center justify-between gap-2 px-2 text-muted text-xs">
      {t(`hints.${kind}`)}
      <Button look="quiet" onClick={() => onChoose(model)}>
        {t("hints.use", { model })}
      </Button>
    </p>
  );
}
