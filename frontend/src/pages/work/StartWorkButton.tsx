import { PlayIcon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { overlay } from "~/app/shellState";
import { Button } from "~/components/ui/Button";
import { useAsOf } from "~/lib/asOf";

/** Opens the form that starts work. The past is read-only, so it has none. */
export function StartWorkButton({ onClick = () => overlay.set("startWork") }: { onClick?: () => void }): ReactNode {
  const { t } = useTranslation();
  return (
    useAsOf() === undefined && (
      <Button variant="primary" icon={PlayIcon} onClick={onClick}>
        {t("work.start")}
      </Button>
    )
  );
}
