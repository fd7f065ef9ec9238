import { Add01Icon, Delete02Icon, PencilEdit02Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { FormDialog } from "~/components/Dialog";
import { Labelled, TextField } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { Panel } from "~/components/Panel";
import { type Column, Table } from "~/components/Table";
import { api, call, type Schemas } from "~/lib/api";
import { pricesQuery } from "./queries";

export const KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

type Price = Schemas["ModelPrice"];

function PriceDialog({ price, models, onClose }: { price?: Price; models: string[]; onClose: () => void }): ReactNode {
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

/** `used` are the models that have answered, which are offered until they have a price. */
export function Prices({ used }: { used: Schemas["ModelTally"][] }): ReactNode {
  const [{ t }, query] = [useTranslation(), useQuery(pricesQuery)];
  const [[editing, setEditing], [removing, setRemoving]] = [useState<{ price?: Price }>(), useState<string>()];
  const priced = query.data?.prices.map(({ model }) => model.toLowerCase());
  const unpriced = new Set(used.flatMap(({ model }) => (model && !priced?.includes(model.toLowerCase()) ? model : [])));
  const actions = (price: Price): ReactNode =>
    !price.blended && (
      <>
        <IconButton icon={PencilEdit02Icon} label={t("prices.edit", price)} onClick={() => setEditing({ price })} />
        <IconButton icon={Delete02Icon} label={t("prices.remove", price)} onClick={() => setRemoving(price.model)} />
      </>
    );
  const columns: Column<Price>[] = [
    {
      title: t("analytics.model"),
      cell: ({ model, blended }) => <span className={blended ? "text-muted" : "font-mono"}>{model}</span>,
    },
    ...KINDS.map((kind) => ({
      title: t(`prices.kinds.${kind}`),
      cell: (price: Price) => `$${price[kind]}`,
      figure: true,
    })),
    { title: t("prices.actions"), cell: actions, figure: true },
  ];
  const add = (
    <Button icon={Add01Icon} onClick={() => setEditing({})}>
      {t("prices.add")}
    </Button>
  );
  return (
    <Panel title={t("prices.title")} action={add}>
      <p className="text-muted">{t("prices.lead")}</p>
      <Loaded query={query}>
        {({ prices, fallback }) => (
          <Table
            label={t("prices.title")}
            columns={columns}
            rows={[...prices, { ...fallback, model: t("prices.fallback") }]}
            className="-mx-2"
          />
        )}
      </Loaded>
      {editing && <PriceDialog {...editing} models={[...unpriced]} onClose={() => setEditing(undefined)} />}
      {removing && (
        <ConfirmDialog
          label={t("prices.remove", { model: removing })}
          action={t("common.remove")}
          effect={t("prices.removeEffect")}
          run={() => call(api.DELETE("/api/prices/{model}", { params: { path: { model: removing } } }))}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </Panel>
  );
}
