import { Add01Icon, Delete02Icon, PencilEdit02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { Loaded } from "~/components/Loaded";
import { Panel } from "~/components/Panel";
import { KINDS, PriceDialog } from "~/components/PriceDialog";
import { SearchField } from "~/components/SearchField";
import { type Column, Table } from "~/components/Table";
import { api, call, type Schemas } from "~/lib/api";
import { formatCount } from "~/lib/format";
import { useCurrent } from "~/lib/useCurrent";
import { pricesQuery } from "./queries";

type Price = Schemas["ModelPrice"];

const MAX_FOUND = 50;

function Found({ words, columns }: { words: string[]; columns: Column<Price>[] }): ReactNode {
  const { t } = useTranslation();
  const fits = ({ model, provider }: Price): boolean =>
    words.every((word) => `${provider} ${model}`.toLowerCase().includes(word));
  return (
    <Loaded query={useQuery(pricesQuery("list"))}>
      {({ prices }) => {
        const found = prices.filter(fits);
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
    </Loaded>
  );
}

/** `used` are the models that have answered, which are offered if they had no price. */
export function Prices({ used }: { used: Schemas["ModelTally"][] }): ReactNode {
  const [{ t }, query] = [useTranslation(), useQuery(pricesQuery("user"))];
  const [sought, setSought] = useState("");
  const words = sought.toLowerCase().split(/\s+/).filter(Boolean);
  const [[editing, setEditing], [removing, setRemoving]] = [useState<{ price?: Price }>(), useState<string>()];
  const own = query.data?.prices.map((price) => ({ ...price, id: price.model.toLowerCase() }));
  const edited = useCurrent(own, editing?.price?.model.toLowerCase(), () => setEditing(undefined)) ?? editing?.price;
  const priced = own?.map(({ id }) => id);
  const unpriced = new Set(
    used.flatMap(({ model, unpricedRuns }) =>
      model && unpricedRuns > 0 && !priced?.includes(model.toLowerCase()) ? model : [],
    ),
  );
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
        {({ prices, list }) => (
          <>
            {prices.length > 0 && <Table label={t("prices.title")} columns={columns} rows={prices} className="-mx-2" />}
            <p className="text-muted">{t("prices.order")}</p>
            <SearchField label={t("prices.search")} value={sought} onChange={setSought} className="sm:max-w-80" />
            {words.length > 0 && <Found words={words} columns={columns} />}
            <p className="text-muted text-xs">
              <a href={list.url} target="_blank" rel="noreferrer" className="text-link underline">
                {t("prices.credit", list)}
              </a>
            </p>
          </>
        )}
      </Loaded>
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
