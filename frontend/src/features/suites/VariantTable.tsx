import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Panel } from "~/components/ui/Panel";
import { type Column, Table } from "~/components/ui/Table";
import type { Schemas } from "~/lib/api/client";
import { formatCost, formatCount, formatDuration, formatPercent } from "~/lib/format";
import { type NamedAgent, variantName } from "./names";

const NO_RESULT = "–";

function formatInterval({ low, high }: Schemas["PassRate"]): string {
  return `${formatPercent(low)}–${formatPercent(high)}`;
}

export function VariantTable({
  variants,
  agents,
}: {
  variants: Schemas["VariantTally"][];
  agents: NamedAgent[];
}): ReactNode {
  const { t } = useTranslation();
  const figure = (
    title: string,
    text: (tally: Schemas["Tally"]) => string | null,
  ): Column<Schemas["VariantTally"]> => ({
    title,
    numeric: true,
    cell: ({ tally }) => (tally.passed + tally.failed + tally.errors > 0 && text(tally)) || NO_RESULT,
  });

  const columns: Column<Schemas["VariantTally"]>[] = [
    {
      title: t("suiteRuns.columns.variant"),
      cell: ({ variant }) => <span className="wrap-anywhere block min-w-24">{variantName(variant, agents)}</span>,
    },
    figure(t("suiteRuns.columns.passRate"), ({ passRate }) => passRate && formatPercent(passRate.rate)),
    figure(t("suiteRuns.columns.interval"), ({ passRate }) => passRate && formatInterval(passRate)),
    figure(t("suiteRuns.columns.passed"), ({ passed, failed }) => `${passed}/${passed + failed}`),
    figure(t("suiteRuns.columns.errors"), ({ errors }) => formatCount(errors)),
    figure(t("suiteRuns.columns.cost"), ({ meanCostUsd: usd }) =>
      usd === null ? t("usage.unknownCost") : formatCost(usd),
    ),
    figure(t("suiteRuns.columns.time"), ({ meanDurationMs: ms }) => (ms === null ? null : formatDuration(ms))),
  ];

  return (
    <Panel title={t("suiteRuns.variants")}>
      <Table label={t("suiteRuns.variants")} columns={columns} rows={variants} className="-mx-2 max-h-96" />
      <p className="mt-auto text-muted text-xs">{t("suiteRuns.intervalDetail")}</p>
    </Panel>
  );
}
