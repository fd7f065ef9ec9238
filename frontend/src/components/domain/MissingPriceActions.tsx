import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { SHORTCUTS } from "~/lib/shortcuts";
import { AnswerButton } from "./AnswerButton";
import { PriceDialog } from "./PriceDialog";
import { AdminsOnly } from "./RoleGates";

/** Buttons that set a model's price or mark it as free, so that a budget can count it. */
export function MissingPriceActions({ model }: { model: string }): ReactNode {
  const { t } = useTranslation();

  const [isPricing, setPricing] = useState(false);
  const markFree = useMutation({
    mutationFn: () => call(api.POST("/api/prices", { body: { model, input: 0, output: 0, onlyIfNew: true } })),
    onError: (error) => reportFailure(t("prices.notSet"), error),
  });
  return (
    <AdminsOnly>
      <AnswerButton keys={SHORTCUTS.inbox.setPrice} onClick={() => setPricing(true)}>
        {t("prices.add")}
      </AnswerButton>
      <AnswerButton keys={SHORTCUTS.inbox.markFree} disabled={markFree.isPending} onClick={() => markFree.mutate()}>
        {t("prices.markFree")}
      </AnswerButton>
      {isPricing && <PriceDialog models={[model]} onClose={() => setPricing(false)} />}
    </AdminsOnly>
  );
}
