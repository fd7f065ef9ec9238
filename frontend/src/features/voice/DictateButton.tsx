import { Mic01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import type { Dictation } from "./useDictation";

export function DictateButton({ dictation, className }: { dictation: Dictation; className?: string }): ReactNode {
  const { t } = useTranslation();
  const { state, destination, start } = dictation;
  const isListening = state.phase === "listening";
  return (
    <IconButton
      icon={Mic01Icon}
      variant={isListening ? "primary" : "quiet"}
      label={t("voice.dictate")}
      title={`${t("voice.dictate")}\n${destination}`}
      aria-pressed={isListening}
      className={className}
      onClick={() => {
        if (isListening) state.stop();
        else if (state.phase === "idle" || state.phase === "failed") start();
      }}
    />
  );
}
