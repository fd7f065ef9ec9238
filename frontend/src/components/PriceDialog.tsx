import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, call, type Schemas } from "~/lib/api";
import { Button } from "./Button";
import { FormDialog } from "./Dialog";
import { Labelled, TextField } from "./Fields";
import { reportFailure } from "./Toasts";

export const KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

type Price = Schemas["ModelPrice"];

/** Changes `price`, or sets one for a model that is typed in or among `models`. */
export function PriceDialog({
  price,
  models,
  onClose,
}: {
  price?: Price;
  models: string[];
  onClose: () => void;
}): ReactNode {
  const [{ t }, list] = [useTranslation(), useId()];
  const save = useMutation({
    mutationFn: (body: Schemas["PriceFields"]) => call(api.POST("/api/prices", { body })),
    onSuccess: onClose,
  });
  const submit = (field: (name: string) => string): void => {
    const [input = 0, output = 0, cacheRead, cacheWrite] = KINDS.map((kind) =>
      field(kind) ? Number(field(kind)) : undefined,
    );
    save.mutate({ model: field("model"), input, output, cacheRead, cacheWrite });
  };
  return (
    <FormDialog
      label={t("prices.add")}
      action={t("common.save")}
      busy={save.isPending}
      error={save.error}
      onSubmit={submit}
      onClose={onClose}
    >
      <p className="text-muted">{t("prices.lead")}</p>
      <Labelled label={t("analytics.model")}>
        <TextField
          name="model"
          required
          list={list}
          readOnly={!!price}
          defaultValue={price?.model ?? models[0]}
          className="font-mono"
        />
      </Labelled>
      <datalist id={list}>
        {models.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
      <div className="grid grid-cols-2 gap-4">
        {KINDS.map((kind) => (
          <Labelled key={kind} label={t(`prices.kinds.${kind}`)}>
            <TextField
              name={kind}
              type="number"
              min={0}
              step="any"
              required={!kind.startsWith("cache")}
              placeholder={kind.startsWith("cache") ? t("prices.likeInput") : undefined}
              defaultValue={price?.[kind]}
            />
          </Labelled>
        ))}
      </div>
    </FormDialog>
  );
}

/** The two ways to let a budget count a model that has no price. */
export function PriceOffer({ model }: { model: string }): ReactNode {
  const [{ t }, [isPricing, setPricing]] = [useTranslation(), useState(false)];
  const markFree = useMutation({
    mutationFn: () => call(api.POST("/api/prices", { body: { model, input: 0, output: 0 } })),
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
