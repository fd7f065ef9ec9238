import { Coins01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import { Table } from "~/components/ui/Table";
import { api, call, type Schemas } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { formatCount, formatTotalCost } from "~/lib/format";
import { usePerson } from "~/lib/people";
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

  const cost = (row: Row): string => formatTotalCost(row.estimatedCostUsd, row.uncostedRuns);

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
          numeric: true,
        })),
        { title: t("dispatches.columns.cost"), cell: cost, numeric: true },
      ]}
    />
  );
}

export function UsagePanel({ crewId, at }: { crewId: string; at: AsOf }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(usageQuery(crewId, at));
  const [clearing, setClearing] = useState(false);

  const { canAct } = usePerson();
  const clear = query.data && at === undefined && canAct && (
    <Button onClick={() => setClearing(true)}>{t("crews.usage.clear")}</Button>
  );

  return (
    <Panel title={t("crews.tabs.usage")} action={clear}>
      <QueryState query={query}>
        {(usage) =>
          usage ? <UsageTable usage={usage} /> : <EmptyState icon={Coins01Icon} title={t("crews.usage.none")} />
        }
      </QueryState>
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
