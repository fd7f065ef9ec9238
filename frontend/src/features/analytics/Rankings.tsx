// Tools, providers and models, by how much each was used.

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TOKEN_KINDS } from "~/components/domain/PriceDialog";
import { CHART_COLOURS } from "~/components/ui/Chart";
import { Panel } from "~/components/ui/Panel";
import { type Column, Table } from "~/components/ui/Table";
import type { Schemas } from "~/lib/api/client";
import { formatCompact, formatCount, formatPercent, formatTotalCost } from "~/lib/format";
import { tokensOf } from "./figures";

type Model = Schemas["ModelTotals"];
type Tool = Schemas["ToolFigures"];

function Ranking<Row>(table: { label: string; columns: Column<Row>[]; rows: Row[] }): ReactNode {
  const { t } = useTranslation();
  return (
    <Panel title={table.label}>
      {table.rows.length > 0 ? (
        <Table {...table} className="-mx-2" />
      ) : (
        <p className="m-auto py-8 text-muted">{t("analytics.quiet")}</p>
      )}
    </Panel>
  );
}

function NameWithBar({ name, share }: { name: string; share: number }): ReactNode {
  return (
    <div className="wrap-anywhere min-w-28 font-mono">
      {name}
      <div className="mt-0.5 h-1 rounded-full" style={{ width: `${share * 100}%`, background: CHART_COLOURS[0] }} />
    </div>
  );
}

export function ToolRanking({ tools }: { tools: Tool[] }): ReactNode {
  const { t } = useTranslation();
  const calls = (tool: Tool): number => tool.succeeded + tool.failed;
  const most = Math.max(...tools.map(calls));
  const columns: Column<Tool>[] = [
    { title: t("analytics.tool"), cell: (tool) => <NameWithBar name={tool.tool} share={calls(tool) / most} /> },
    { title: t("analytics.calls"), cell: (tool) => formatCount(calls(tool)), numeric: true },
    { title: t("analytics.successRate"), cell: (tool) => formatPercent(tool.succeeded / calls(tool)), numeric: true },
  ];
  return <Ranking label={t("analytics.tools")} columns={columns} rows={tools} />;
}

export function ProviderRanking({ models }: { models: Model[] }): ReactNode {
  const { t } = useTranslation();
  const sum = (provider: string | null, of: (model: Model) => number): number =>
    models.reduce((sum, model) => sum + (model.provider === provider ? of(model) : 0), 0);

  const providers = [...new Set(models.map(({ provider }) => provider))].sort(
    (a, b) => sum(b, tokensOf) - sum(a, tokensOf),
  );

  const most = Math.max(1, ...providers.map((provider) => sum(provider, tokensOf)));

  const columns: Column<string | null>[] = [
    {
      title: t("analytics.provider"),
      cell: (name) => <NameWithBar name={name ?? t("analytics.unknown")} share={sum(name, tokensOf) / most} />,
    },
    ...TOKEN_KINDS.map((kind) => ({
      title: t(`prices.kinds.${kind}`),
      cell: (name: string | null) => formatCompact(sum(name, ({ usage }) => usage[`${kind}Tokens`])),
      numeric: true,
    })),
  ];

  return <Ranking label={t("analytics.providers")} columns={columns} rows={providers} />;
}

export function ModelRanking({ models }: { models: Model[] }): ReactNode {
  const { t } = useTranslation();

  const cost = ({ costUsd, runs, blendedRuns, unpricedRuns }: Model): ReactNode => (
    <>
      {unpricedRuns === runs ? t("analytics.unknown") : formatTotalCost(costUsd, unpricedRuns)}
      {unpricedRuns > 0 && (
        <p className="font-sans text-muted text-xs">{t("analytics.unpriced", { count: unpricedRuns })}</p>
      )}
      {blendedRuns > 0 && (
        <p className="font-sans text-muted text-xs">
          {t(blendedRuns === runs ? "analytics.blended" : "analytics.partlyBlended")}
        </p>
      )}
    </>
  );

  const columns: Column<Model>[] = [
    {
      title: t("analytics.model"),
      cell: ({ model, provider }) => (
        <>
          <code className="wrap-anywhere">{model ?? t("analytics.unknown")}</code>
          <p className="wrap-anywhere text-muted text-xs">{provider}</p>
        </>
      ),
    },
    { title: t("analytics.runs"), cell: ({ runs }) => formatCount(runs), numeric: true },
    { title: t("analytics.tokens"), cell: (model) => formatCompact(tokensOf(model)), numeric: true },
    { title: t("analytics.cost"), cell: cost, numeric: true },
  ];

  return <Ranking label={t("analytics.models")} columns={columns} rows={models} />;
}
