import { Add01Icon, Delete02Icon, PencilEdit02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { PriceDialog, TOKEN_KINDS } from "~/components/domain/PriceDialog";
import { Button, IconButton } from "~/components/ui/Button";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { type Column, Table } from "~/components/ui/Table";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatCount } from "~/lib/format";
import { useEditedItem } from "~/lib/useEditedItem";
import { pricesQuery } from "./queries";

type Price = Schemas["ModelPrice"];

const MAX_FOUND = 50;

function ListPriceResults({ words, columns }: { words: string[]; columns: Column<Price>[] }): ReactNode {
  const { t } = useTranslation();
  const matches = ({ model, provider }: Price): boolean =>
    words.every((word) => `${provider} ${model}`.toLowerCase().includes(word));

  return (
    <QueryState query={useQuery(pricesQuery("list"))}>
      {({ prices }) => {
        const found = prices.filter(matches);
        const rows = found.slice(0, MAX_FOUND);
        return (
          <>
            {rows.length > 0 && (
              <Table label={t("prices.list")} columns={columns} rows={rows} className="-mx-2 max-h-96" />
            )}
            <p role="status" className="text-muted text-xs">
              {rows.length > 0 ? t("prices.found", { shown: rows.length, all: found.length }) : t("prices.notFound")}
            </p>
          </>
        );
      }}
    </QueryState>
  );
}

/** The price table. `used` lists the models that have run, and those without a price are suggested in the dialog. */
export function Prices({ used }: { used: Schemas["ModelTotals"][] }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(pricesQuery("user"));
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const [editing, setEditing] = useState<{ price?: Price }>();
  const [removing, setRemoving] = useState<string>();
  const userPrices = query.data?.prices.map((price) => ({ ...price, id: price.model.toLowerCase() }));
  const edited =
    useEditedItem(userPrices, editing?.price?.model.toLowerCase(), () => setEditing(undefined)) ?? editing?.price;
  const priced = userPrices?.map(({ id }) => id);
  const unpriced = new Set<string>();
  for (const { model, unpricedRuns } of used) {
    if (model && unpricedRuns > 0 && !priced?.includes(model.toLowerCase())) unpriced.add(model);
  }

  const actions = (price: Price): ReactNode => (
    <>
      <IconButton icon={PencilEdit02Icon} label={t("prices.edit", price)} onClick={() => setEditing({ price })} />
      {price.source === "user" && (
        <IconButton icon={Delete02Icon} label={t("prices.remove", price)} onClick={() => setRemoving(price.model)} />
      )}
    </>
  );

  const columns: Column<Price>[] = [
    {
      title: t("analytics.model"),
      cell: ({ model, provider, contextWindow }) => (
        <>
          <span className="font-mono">{model}</span>
          {provider && (
            <p className="text-muted text-xs">
              {provider}
              {contextWindow && ` · ${t("prices.window", { tokens: formatCount(contextWindow) })}`}
            </p>
          )}
        </>
      ),
    },
    ...TOKEN_KINDS.map((kind) => ({
      title: t(`prices.kinds.${kind}`),
      cell: (price: Price) => `$${price[kind]}`,
      numeric: true,
    })),
    { title: t("prices.actions"), cell: actions, numeric: true },
  ];

  const add = (
    <Button icon={Add01Icon} onClick={() => setEditing({})}>
      {t("prices.add")}
    </Button>
  );

  return (
    <Panel title={t("prices.title")} action={add}>
      <p className="text-muted">{t("prices.lead")}</p>
      <QueryState query={query}>
        {({ prices, list }) => (
          <>
            {prices.length > 0 && <Table label={t("prices.title")} columns={columns} rows={prices} className="-mx-2" />}
            <p className="text-muted">{t("prices.order")}</p>
            <SearchField label={t("prices.search")} value={search} onChange={setSearch} className="sm:max-w-80" />
            {words.length > 0 && <ListPriceResults words={words} columns={columns} />}
            <p className="text-muted text-xs">
              <a href={list.url} target="_blank" rel="noreferrer" className="text-link underline">
                {t("prices.credit", list)}
              </a>
            </p>
          </>
        )}
      </QueryState>
      {editing && <PriceDialog price={edited} models={[...unpriced]} onClose={() => setEditing(undefined)} />}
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
