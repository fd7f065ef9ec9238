import { PlayIcon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { overlay } from "~/app/shellState";
import { Button } from "~/components/ui/Button";
import { useIsReadOnly } from "~/lib/rights";

/** Opens the form that starts work. The past and a viewer have none. */
export function StartWorkButton({ onClick = () => overlay.set("startWork") }: { onClick?: () => void }): ReactNode {
  const { t } = useTranslation();
  return (
    !useIsReadOnly() && (
      <Button variant="primary" icon={PlayIcon} onClick={onClick}>
        {t("work.start")}
      </Button>
    )
  );
}
