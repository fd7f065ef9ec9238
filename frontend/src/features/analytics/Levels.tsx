// The levels below a span of time: its work, that work's turns, and a turn's model calls.

import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import i18next from "i18next";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import type { Schemas } from "~/lib/api/client";
import { formatDateTime, formatDuration, formatTotalCost, formatUsage, inSentence } from "~/lib/format";
import { totalTokens } from "~/lib/usage";
import { workAddress, workName } from "~/lib/workAddress";
import { callsQuery, type Span, turnsOfWorkQuery } from "./queries";
import type { AnalyticsSearch } from "./range";
import { SpendList, type SpendRow } from "./SpendList";

const FIRST_SHOWN = 5;
const MAX_TURNS = 100;
const LINK = "text-link text-xs underline";

export function turnName({ writesTitle, isSummary, prompt }: Schemas["TurnSpending"]): string {
  if (isSummary || writesTitle) return i18next.t(writesTitle ? "analytics.titleTurn" : "analytics.summaryTurn");
  return workName({ name: prompt }) || i18next.t("inbox.untitled");
}

export function WorkLevel({
  breakdown,
  search,
}: {
  breakdown: Schemas["Breakdown"];
  search: AnalyticsSearch;
}): ReactNode {
  const { t } = useTranslation();
  const [showsAll, setShowsAll] = useState(false);
  const { items, others, otherTurns } = breakdown;
  const hidden = showsAll ? 0 : Math.max(0, items.length - FIRST_SHOWN);

  const rows = items.slice(0, items.length - hidden).map(
    ({ work, turns, spent, previous }): SpendRow => ({
      id: work.id,
      name: workName(work) || t("budgets.gone"),
      detail: [
        work.kind !== "replays" && t(`inbox.works.${work.kind}`),
        t("analytics.turns", { count: turns }),
        !!previous.costUsd &&
          t("analytics.before", { figure: formatTotalCost(previous.costUsd, previous.uncostedRuns) }),
      ],
      spent,
      link: { to: "/analytics", search: { ...search, work: work.id } },
    }),
  );

  return (
    <Panel title={t("analytics.byWork")}>
      <SpendList label={t("analytics.byWork")} rows={rows} />
      {hidden > 0 && (
        <Button variant="quiet" onClick={() => setShowsAll(true)}>
          {t("analytics.showRest", { number: hidden })}
        </Button>
      )}
      {hidden === 0 && otherTurns > 0 && (
        <p className="text-muted text-xs">
          {t("analytics.rest", { usage: formatUsage(others.tokens, others.costUsd, others.uncostedRuns) })}
        </p>
      )}
    </Panel>
  );
}

interface TurnsProps {
  id: string;
  /** Undefined if it is not among the span's costliest. */
  item: Schemas["WorkSpending"] | undefined;
  span: Span;
  search: AnalyticsSearch;
}

export function TurnsLevel({ id, item, span, search }: TurnsProps): ReactNode {
  const { t } = useTranslation();
  const row = (turn: Schemas["TurnSpending"]): SpendRow => ({
    id: turn.runId,
    name: turnName(turn),
    detail: [
      formatDateTime(turn.requestedAt),
      turn.model,
      turn.status !== "completed" && t(`steps.states.${turn.status === "interrupted" ? "failed" : turn.status}`),
    ],
    spent: turn.spent,
    link: { to: "/analytics", search: { ...search, turn: turn.runId } },
  });
  const open = item && (
    <Link {...workAddress(item.work)} className={LINK}>
      {t("analytics.open", { name: inSentence(t(`inbox.works.${item.work.kind}`)) })}
    </Link>
  );

  return (
    <Panel title={t("analytics.byTurn")} action={open}>
      {item && (
        <p className="text-muted">
          {`${t("analytics.turns", { count: item.turns })} · ${formatUsage(item.spent.tokens, item.spent.costUsd, item.spent.uncostedRuns)}`}
          {item.turns > MAX_TURNS && ` · ${t("analytics.onlyCostliest", { number: MAX_TURNS })}`}
        </p>
      )}
      <QueryState query={useQuery(turnsOfWorkQuery(id, span))}>
        {(turns) => <SpendList label={t("analytics.byTurn")} rows={turns.map(row)} />}
      </QueryState>
    </Panel>
  );
}

export function CallsLevel({ runId }: { runId: string }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(callsQuery(runId));
  const run = query.data?.run;
  const params = { sessionKey: run?.sessionKey ?? "" };

  const row = ({
    number,
    model,
    purpose,
    subagent,
    error,
    usage,
    costUsd,
    startedAt,
    endedAt,
  }: Schemas["ModelCall"]): SpendRow => ({
    id: String(number),
    name: t("modelCalls.one", { number }),
    detail: [
      model,
      purpose !== "step" && t(`modelCalls.purposes.${purpose}`),
      subagent && t("analytics.bySubagent"),
      endedAt !== null && formatDuration(endedAt - startedAt),
      error && t("tools.states.failed"),
    ],
    spent: { costUsd, tokens: usage ? totalTokens(usage) : 0, uncostedRuns: 0 },
    link: { to: "/chat/$sessionKey/debug", params, search: { view: "calls", run: runId, call: number } },
  });
  const open = run && (
    <Link to="/chat/$sessionKey" params={params} search={{ turn: run.position }} className={LINK}>
      {t("analytics.openTurn")}
    </Link>
  );

  return (
    <Panel title={t("modelCalls.title")} action={open}>
      <QueryState query={query}>
        {({ run, calls }) => (
          <>
            <p className="text-muted">{formatUsage(totalTokens(run.usage), run.costUsd, 0)}</p>
            {calls.length > 0 ? (
              <SpendList label={t("modelCalls.title")} rows={calls.map(row)} />
            ) : (
              <p>{t("modelCalls.noneDetail")}</p>
            )}
          </>
        )}
      </QueryState>
    </Panel>
  );
}
