import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import type { MaybeDeleted } from "~/lib/useEditedItem";

export const TOKEN_KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

type Price = Schemas["ModelPrice"];

type Values = Record<"model" | (typeof TOKEN_KINDS)[number], string>;

/** A cache rate equal to the input rate is left empty, so that it keeps following the input rate. */
function valuesOf(price: Price | undefined, model: string): Values {
  const cacheRate = (rate?: number): string => (rate === price?.input ? "" : String(rate ?? ""));
  const input = String(price?.input ?? "");
  const output = String(price?.output ?? "");
  return { model, input, output, cacheRead: cacheRate(price?.cacheRead), cacheWrite: cacheRate(price?.cacheWrite) };
}

function ratesOf({ input, output, cacheRead, cacheWrite }: Partial<Values>): Schemas["PriceChanges"] {
  const rate = (typed?: string): number | null | undefined => {
    if (typed === "") return null;
    return typed ? Number(typed) : undefined;
  };
  return { input: rate(input), output: rate(output), cacheRead: rate(cacheRead), cacheWrite: rate(cacheWrite) };
}

function create({ values, headers }: SaveRequest<Values>): Promise<unknown> {
  const input = Number(values.input);
  const output = Number(values.output);
  const body = { ...ratesOf(values), model: values.model, input, output, onlyIfNew: true };
  return call(api.POST("/api/prices", { headers, body }));
}

interface Props {
  /** The user's price to edit, or a list price to start from. */
  price?: MaybeDeleted<Price>;
  /** Model names to suggest for a new price. */
  models: string[];
  onClose: () => void;
}

export function PriceDialog({ price, models, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const modelListId = useId();
  const model = price?.model ?? models[0] ?? "";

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
        <TextField {...form.bind("model")} required list={modelListId} readOnly={!!price} className="font-mono" />
      </Labelled>
      <datalist id={modelListId}>
        {models.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
      <div className="grid grid-cols-2 gap-4">
        {TOKEN_KINDS.map((kind) => (
          <Labelled key={kind} label={t(`prices.kinds.${kind}`)}>
            <TextField
              {...form.bind(kind)}
              autoFocus={kind === "input" && (!!price || models.length === 1)}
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
