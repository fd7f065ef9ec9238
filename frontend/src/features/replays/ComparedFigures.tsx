import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Table } from "~/components/ui/Table";
import type { Schemas } from "~/lib/api/client";
import { formatCost, formatCount, formatDuration } from "~/lib/format";
import { totalTokens } from "~/lib/usage";
import type { Comparison, Run } from "./queries";
import { RunBadge } from "./RunBadge";
import { SIDES, type Side } from "./Sides";

type Row = [label: string, cell: (run: Run, side: Side) => ReactNode];

export function ComparedFigures({
  comparison,
  agents,
}: {
  comparison: Comparison;
  agents: Schemas["Agent"][];
}): ReactNode {
  const { t } = useTranslation();
  const { original, replay, calls } = comparison;
  const unknown = t("usage.unknownCost");
  const mono = (text: string): ReactNode => <span className="wrap-anywhere font-mono">{text}</span>;

  const agentName = ({ agentId }: Run): string =>
    agentId ? (agents.find(({ id }) => id === agentId)?.name ?? unknown) : t("agents.none");
  const duration = ({ startedAt, endedAt }: Run): string =>
    startedAt == null || endedAt == null ? "–" : formatDuration(endedAt - startedAt);

  const candidates: (Row | false)[] = [
    [t("replays.status"), (run) => <RunBadge run={run} />],
    [t("replays.model"), ({ model }) => mono(model ?? unknown)],
    !!(original.run.agentId ?? replay.run.agentId) && [t("replays.agent"), agentName],
    original.run.backend !== replay.run.backend && [t("backends.one"), ({ backend }) => mono(backend)],
    [t("replays.calls"), (_, side) => mono(formatCount(calls.filter((pair) => pair[side]).length))],
    [t("replays.tokens"), ({ priceSource, usage }) => mono(priceSource ? formatCount(totalTokens(usage)) : unknown)],
    [t("replays.cost"), ({ costUsd }) => mono(costUsd === null ? unknown : formatCost(costUsd))],
    [t("replays.time"), (run) => mono(duration(run))],
  ];

  return (
    <Table
      label={t("replays.figures")}
      className="rounded-lg border bg-card [&_table]:table-fixed [&_th:first-child]:w-24 md:[&_th:first-child]:w-40"
      rows={candidates.filter((row) => row !== false)}
      columns={[
        { title: t("replays.figures"), cell: ([label]) => <span className="text-muted">{label}</span> },
        ...SIDES.map((side) => ({
          title: t(`replays.sides.${side}`),
          cell: ([, cell]: Row) => cell(comparison[side].run, side),
        })),
      ]}
    />
  );
}
