import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatDateTime } from "~/lib/format";

export function CompactionMarker({ at }: { at: number }): ReactNode {
  const { t } = useTranslation();
  return (
    <p role="note" title={formatDateTime(at)} className="flex items-center gap-3 py-2 text-center text-muted text-xs">
      <span className="min-w-4 flex-1 border-t border-dashed" />
      {t("context.compacted")}
      <span className="min-w-4 flex-1 border-t border-dashed" />
    </p>
  );
}
