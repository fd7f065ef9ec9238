import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { LineCounts } from "./LineCounts";

/** "3 files changed, +40 −12". */
export function ChangeTotals({ totals }: { totals: Schemas["ChangeTotals"] }): ReactNode {
  const { t } = useTranslation();
  return (
    <span>
      {t("changes.filesChanged", { count: totals.files })}
      {totals.addedLines + totals.removedLines > 0 && t("changes.comma")}
      <LineCounts {...totals} />
    </span>
  );
}
