import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import { QueryState } from "~/components/ui/QueryState";
import { ValueList } from "~/components/ui/ValueList";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatUsage } from "~/lib/format";

function ModelRequest({ id }: { id: string }): ReactNode {
  const query = useQuery({
    queryKey: ["sent", id],
    queryFn: () => call(api.GET("/api/runs/{id}/sent", { params: { path: { id } } })),
  });
  return (
    <QueryState query={query}>
      {({ model, instructions, temperature, history, text, images }) => {
        const messages = [...history, { role: "user", content: text }].map(({ role, content }, index) => [
          `${index + 1} ${role}`,
          content,
        ]);
        const extras = Object.entries({ model, instructions, temperature, images: images.join(", ") || null });
        return <ValueList value={Object.fromEntries([...extras.filter(([, value]) => value != null), ...messages])} />;
      }}
    </QueryState>
  );
}

/**
 * A session's state at a log position: its open tool calls and approvals, its usage, and its last request to the model.
 */
export function SessionStateAt({ spans, position }: { spans: Schemas["Span"][]; position: number }): ReactNode {
  const { t } = useTranslation();
  const isOver = ({ end }: Schemas["Span"]): boolean => !!end && end.position <= position;
  const turns = spans.filter((span) => span.start.kind === "message");
  const ended = new Set(turns.filter(isOver).map((turn) => turn.runId));

  const openLabels = (kind: Schemas["MarkKind"]): string =>
    spans
      .filter(
        (span) =>
          span.start.kind === kind && span.start.position <= position && !isOver(span) && !ended.has(span.runId),
      )
      .map((span) => span.label)
      .join(", ") || t("debugger.none");

  const turnsWithUsage = turns.filter((turn) => isOver(turn) && turn.usage);

  const tokens = turnsWithUsage
    .flatMap((turn) => Object.values(turn.usage ?? {}))
    .reduce((sum, count) => sum + count, 0);

  const costs = turnsWithUsage.flatMap((turn) => turn.costUsd ?? []);
  const uncosted = turns.filter((turn) => isOver(turn) && turn.costUsd == null && (turn.usage || turn.sent)).length;
  const cost = costs.length > 0 ? costs.reduce((sum, usd) => sum + usd) : null;
  const sent = turns.findLast((turn) => turn.sent != null && turn.sent <= position);

  const facts = {
    [t("debugger.pendingTools")]: openLabels("tool"),
    [t("debugger.pendingApprovals")]: openLabels("approval"),
    [t("debugger.usage")]: formatUsage(tokens, cost, uncosted),
  };

  return (
    <div className="grid grid-cols-1 gap-2">
      <ValueList value={facts} />
      {sent && (
        <Disclosure summary={t("debugger.sent")} className="-mx-2 text-xs">
          <ModelRequest id={sent.runId} />
        </Disclosure>
      )}
    </div>
  );
}
