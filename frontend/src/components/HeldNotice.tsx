import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api";
import { Notice } from "./Notice";
import { PriceOffer } from "./PriceDialog";

/** Why a run does not start, and where to put that right. */
export function HeldNotice({ hold: { scope, period, unpricedModel: model } }: { hold: Schemas["Hold"] }): ReactNode {
  const { t } = useTranslation();
  if (model) {
    const [title, detail] = [t("budgets.unpriced", { model }), t("budgets.untilPriced")];
    return <Notice tone="info" title={title} detail={detail} actions={<PriceOffer model={model} />} />;
  }
  return (
    <Notice
      tone="info"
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
