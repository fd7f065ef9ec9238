import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/Disclosure";
import { Loaded } from "~/components/Loaded";
import { Values } from "~/components/Values";
import { api, call, type Schemas } from "~/lib/api";
import { formatUsage } from "~/lib/format";

function WhatWasSent({ id }: { id: string }): ReactNode {
  const query = useQuery({
    queryKey: ["sent", id],
    queryFn: () => call(api.GET("/api/runs/{id}/sent", { params: { path: { id } } })),
  });
  return (
    <Loaded query={query}>
      {({ model, instructions, temperature, history, text, images }) => {
        const messages = [...history, { role: "user", content: text }].map(({ role, content }, index) => [
          `${index + 1} ${role}`,
          content,
        ]);
        const extras = Object.entries({ model, instructions, temperature, images: images.join(", ") || null });
        return <Values value={Object.fromEntries([...extras.filter(([, value]) => value != null), ...messages])} />;
      }}
    </Loaded>
  );
}

/** How the session stood at a position: what it waited for, what it had used, and what it had last sent. */
export function Standing({ spans, position }: { spans: Schemas["Span"][]; position: number }): ReactNode {
  const { t } = useTranslation();
  const isOver = ({ end }: Schemas["Span"]): boolean => !!end && end.position <= position;
  const turns = spans.filter((span) => span.start.kind === "message");
  const ended = new Set(turns.filter(isOver).map((turn) => turn.runId));
  const open = (kind: Schemas["MarkKind"]): string =>
    spans
      .filter(
        (span) =>
          span.start.kind === kind && span.start.position <= position && !isOver(span) && !ended.has(span.runId),
      )
      .map((span) => span.label)
      .join(", ") || t("debugger.none");
  const paid = turns.filter((turn) => isOver(turn) && turn.usage);
  const tokens = paid.flatMap((turn) => Object.values(turn.usage ?? {})).reduce((sum, count) => sum + count, 0);
  const costs = paid.flatMap((turn) => turn.costUsd ?? []);
  const uncosted = turns.filter((turn) => isOver(turn) && turn.costUsd == null && (turn.usage || turn.sent)).length;
  const cost = costs.length > 0 ? costs.reduce((sum, usd) => sum + usd) : null;
  const sent = turns.findLast((turn) => turn.sent != null && turn.sent <= position);
  const facts = {
    [t("debugger.pendingTools")]: open("tool"),
    [t("debugger.pendingApprovals")]: open("approval"),
    [t("debugger.usage")]: formatUsage(tokens, cost, uncosted),
  };
  return (
    <div className="grid grid-cols-1 gap-2">
      <Values value={facts} />
      {sent && (
        <Disclosure summary={t("debugger.sent")} className="-mx-2 text-xs">
          <WhatWasSent id={sent.runId} />
        </Disclosure>
      )}
    </div>
  );
}
