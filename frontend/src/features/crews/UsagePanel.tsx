import { Coins01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { Panel } from "~/components/Panel";
import { Table } from "~/components/Table";
import { api, call, type Schemas } from "~/lib/api";
import { formatCount, formatTotal } from "~/lib/format";
import type { At } from "~/lib/moment";
import { usageQuery } from "./queries";

const KINDS = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"] as const;

type Row = Schemas["Usage"] & {
  displayName: ReactNode;
  model: string | null;
  estimatedCostUsd: number;
  uncostedRuns: number;
};

function UsageTable({ usage }: { usage: Schemas["CrewUsage"] }): ReactNode {
  const { t } = useTranslation();
  const total: Row = {
    displayName: <strong>{t("crews.usage.total")}</strong>,
    model: null,
    inputTokens: usage.totalInputTokens,
    outputTokens: usage.totalOutputTokens,
    cacheReadTokens: usage.totalCacheReadTokens,
    cacheWriteTokens: usage.totalCacheWriteTokens,
    estimatedCostUsd: usage.totalEstimatedCostUsd,
    uncostedRuns: Object.values(usage.members).reduce((sum, member) => sum + member.uncostedRuns, 0),
  };
  const cost = (row: Row): string => formatTotal(row.estimatedCostUsd, row.uncostedRuns);
  return (
    <Table<Row>
      label={t("crews.tabs.usage")}
      rows={[...Object.values(usage.members), total]}
      columns={[
        { title: t("crews.usage.member"), cell: (row) => <span className="whitespace-nowrap">{row.displayName}</span> },
        { title: t("crews.fields.model"), cell: (row) => <span className="font-mono text-xs">{row.model}</span> },
        ...KINDS.map((kind) => ({
          title: t(`crews.usage.${kind}`),
          cell: (row: Row) => formatCount(row[kind]),
          figure: true,
        })),
        { title: t("dispatches.columns.cost"), cell: cost, figure: true },
      ]}
    />
  );
}

export function UsagePanel({ crewId, at }: { crewId: string; at: At }): ReactNode {
  const [{ t }, query, [clearing, setClearing]] = [useTranslation(), useQuery(usageQuery(crewId, at)), useState(false)];
  const clear = query.data && at === undefined && (
    <Button onClick={() => setClearing(true)}>{t("crews.usage.clear")}</Button>
  );
  return (
    <Panel title={t("crews.tabs.usage")} action={clear}>
      <Loaded query={query}>
        {(usage) =>
          usage ? <UsageTable usage={usage} /> : <EmptyState icon={Coins01Icon} title={t("crews.usage.none")} />
        }
      </Loaded>
      <p className="text-muted text-xs">{t("dispatches.estimate")}</p>
      {clearing && (
        <ConfirmDialog
          label={t("crews.usage.clear")}
          action={t("crews.usage.clear")}
          effect={t("crews.usage.clearEffect")}
          run={() => call(api.DELETE("/api/crews/{id}/usage", { params: { path: { id: crewId } } }))}
          onClose={() => setClearing(false)}
        />
      )}
    </Panel>
  );
}
