import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/ui/StatusBadge";
import type { Backend } from "./queries";

export function ProbeResult({ backend: { reasonLabel, capabilities, models } }: { backend: Backend }): ReactNode {
  const { t } = useTranslation();
  const kind = t(`connection.modes.${capabilities.tools ? "enhanced-hermes" : "portable"}`);
  return (
    <span className="wrap-anywhere flex items-baseline gap-2">
      <StatusDot tone={reasonLabel ? "error" : "complete"} />
      {reasonLabel ?? t("backends.found", { kind, count: models.length })}
    </span>
  );
}
