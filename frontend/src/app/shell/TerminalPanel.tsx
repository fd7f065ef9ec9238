import { ArrowDown01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { isTerminalOpen } from "~/app/shellState";
import { IconButton } from "~/components/ui/Button";
import { Terminals } from "~/features/terminal/Terminals";

/** The terminal as a panel below the current screen. */
export default function TerminalPanel(): ReactNode {
  const { t } = useTranslation();
  return (
    <section aria-label={t("screens.terminal")} className="flex h-2/5 shrink-0 border-t">
      <Terminals
        trailing={
          <IconButton icon={ArrowDown01Icon} label={t("terminal.hide")} onClick={() => isTerminalOpen.set(false)} />
        }
      />
    </section>
  );
}
