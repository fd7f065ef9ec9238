import { ArrowDown01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/Button";
import { Terminals } from "~/features/terminal/Terminals";
import { hasTerminal } from "./layout";

/** Under any other screen. */
export default function TerminalPanel(): ReactNode {
  const { t } = useTranslation();
  return (
    <section aria-label={t("screens.terminal")} className="flex h-2/5 shrink-0 border-t">
      <Terminals
        trailing={
          <IconButton icon={ArrowDown01Icon} label={t("terminal.hide")} onClick={() => hasTerminal.set(false)} />
        }
      />
    </section>
  );
}
