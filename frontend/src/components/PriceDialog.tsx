import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, call, type Schemas } from "~/lib/api";
import { type Attempt, useForm } from "~/lib/form";
import type { Current } from "~/lib/useCurrent";
import { Button } from "./Button";
import { FormDialog } from "./Dialog";
import { Labelled, TextField } from "./Fields";
import { reportFailure } from "./Toasts";

export const KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

type Price = Schemas["ModelPrice"];

type Values = Record<"model" | (typeof KINDS)[number], string>;

/** A cache rate that is the input's is left empty, and follows it. */
function valuesOf(price: Price | undefined, model: string): Values {
  const own = (rate?: number): string => String((rate !== price?.input ? rate : undefined) ?? "");
  const [input, output] = [String(price?.input ?? ""), String(price?.output ?? "")];
  return { model, input, output, cacheRead: own(price?.cacheRead), cacheWrite: own(price?.cacheWrite) };
}

function ratesOf({ input, output, cacheRead, cacheWrite }: Partial<Values>): Schemas["PriceChanges"] {
  const rate = (typed?: string): number | null | undefined => (typed === "" ? null : typed ? Number(typed) : undefined);
  return { input: rate(input), output: rate(output), cacheRead: rate(cacheRead), cacheWrite: rate(cacheWrite) };
}

function create({ values, headers }: Attempt<Values>): Promise<unknown> {
  const [input, output] = [Number(values.input), Number(values.output)];
  const body = { ...ratesOf(values), model: values.model, input, output, onlyIfNew: true };
  return call(api.POST("/api/prices", { headers, body }));
}

interface Props {
  /** The user's own, as it is now, or the list's to start from. */
  price?: Current<Price>;
  /** Offered for a new one. */
  models: string[];
  onClose: () => void;
}

export function PriceDialog({ price, models, onClose }: Props): ReactNode {
  const [{ t }, list, model] = [useTranslation(), useId(), price?.model ?? models[0] ?? ""];
  const form = useForm({
    draft: `price/${model}`,
    saved: valuesOf(price, model),
    version: price?.version ?? undefined,
    isGone: price?.isGone,
    save: (attempt) => {
      const { changes, version, headers } = attempt;
      if (version === undefined) return create(attempt);
      const body = { ...ratesOf(changes), version };
      return call(api.PATCH("/api/prices/{model}", { params: { path: { model } }, headers, body }));
    },
    saveAsNew: create,
    onSaved: onClose,
    describe: (field) => ({ label: field === "model" ? t("analytics.model") : t(`prices.kinds.${field}`) }),
  });
  return (
    <FormDialog label={t("prices.add")} action={t("common.save")} form={form} onClose={onClose}>
      <p className="text-muted">{t("prices.lead")}</p>
      <Labelled label={t("analytics.model")}>
        <TextField {...form.bind("model")} required list={list} readOnly={!!price} className="font-mono" />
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
              {...form.bind(kind)}
              type="number"
              min={0}
              step="any"
              required={!kind.startsWith("cache")}
              placeholder={kind.startsWith("cache") ? t("prices.likeInput") : undefined}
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
