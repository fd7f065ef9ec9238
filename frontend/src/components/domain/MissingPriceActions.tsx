import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { PriceDialog } from "./PriceDialog";

/** Buttons that set a model's price or mark it as free, so that a budget can count it. */
export function MissingPriceActions({ model }: { model: string }): ReactNode {
  const { t } = useTranslation();
  const [isPricing, setPricing] = useState(false);
  const markFree = useMutation({
    mutationFn: () => call(api.POST("/api/prices", { body: { model, input: 0, output: 0, onlyIfNew: true } })),
    onError: (error) => reportFailure(t("prices.notSet"), error),
  });
  return (
    <>
      <Button onClick={() => setPricing(true)}>{t("prices.add")}</Button>
      <Button disabled={markFree.isPending} onClick={() => markFree.mutate()}>
        {t("prices.markFree")}
      </Button>
      {isPricing && <PriceDialog models={[model]} onClose={() => setPricing(false)} />}
    </>
  );
}
