// What a screen needs beyond Studio itself: a backend to do the work, or a Hermes home.

import { Unlink01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { ConnectionNotice } from "~/features/backends/ConnectionNotice";
import { backendsQuery, connectionQuery } from "~/features/backends/queries";

/** Which requirements are missing. Both are false while their queries load. */
export function useMissingRequirements(): Record<"home" | "backend", boolean> {
  const status = useQuery(connectionQuery).data;
  const backends = useQuery(backendsQuery).data;
  return { home: status?.capabilities.memory === false, backend: !!backends?.every(({ selectable }) => !selectable) };
}

export function NoBackendNotice(): ReactNode {
  const missing = useMissingRequirements();
  const backends = useQuery(backendsQuery).data;
  return missing.backend && <ConnectionNotice backend={backends?.[0]} />;
}

/** Marks a link to a screen whose requirement is missing. */
export function MissingRequirementMark({ needs }: { needs: "home" | "backend" | undefined }): ReactNode {
  const { t } = useTranslation();
  const missing = useMissingRequirements();
  if (!needs || !missing[needs]) return null;
  return (
    <span role="img" aria-label={t(`shell.needs.${needs}`)} title={t(`shell.needs.${needs}`)} className="text-muted">
      <Icon icon={Unlink01Icon} size={14} />
    </span>
  );
}
