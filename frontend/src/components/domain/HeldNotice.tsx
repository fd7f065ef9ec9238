import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Notice } from "~/components/ui/Notice";
import type { Schemas } from "~/lib/api/client";
import { MissingPriceActions } from "./MissingPriceActions";

/** Explains which budget or missing price holds a run, and links to the fix. */
export function HeldNotice({
  hold: { scope, period, unpricedModel: model },
}: {
  hold: Schemas["BudgetHold"];
}): ReactNode {
  const { t } = useTranslation();
  if (model) {
    const title = t("budgets.unpriced", { model });
    const detail = t("budgets.untilPriced");
    return <Notice tone="attention" title={title} detail={detail} actions={<MissingPriceActions model={model} />} />;
  }

  return (
    <Notice
      tone="attention"
      title={t(`budgets.usedUp.${scope}`)}
      detail={t(`budgets.until.${period}`)}
      actions={
        <Link to="/budgets" className="text-link underline">
          {t("budgets.open")}
        </Link>
      }
    />
  );
}
