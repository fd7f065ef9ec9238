import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { formatCost } from "~/lib/format";

/** The model call that wrote the chat's title. */
export function TitleLine({ run }: { run: Schemas["Run"] }): ReactNode {
  const { t } = useTranslation();
  const ending = run.status === "completed" ? "written" : "failed";
  const cost = run.priceSource
    ? t(`usage.costs.${run.priceSource}`, { cost: formatCost(run.costUsd ?? 0) })
    : t("titles.unknownCost");
  return (
    <p title={run.error ?? undefined} className="-mt-5 px-2 text-muted text-xs">
      {run.endedAt == null ? t("titles.writing") : `${t(`titles.${ending}`)} · ${cost}`}
    </p>
  );
}
