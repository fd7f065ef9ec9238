import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { refineStatus } from "~/components/domain/statusLabel";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { StatusDot } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";
import { formatCost, formatElapsed } from "~/lib/format";
import { describeStep } from "~/lib/tools/toolLabel";
import { useNow } from "~/lib/useNow";
import { workAddress, workName } from "~/lib/workAddress";
import { runningQuery } from "./queries";

const MAX_SHOWN = 12;

function Row({ turn }: { turn: Schemas["RunningTurn"] }): ReactNode {
  const now = useNow(1000);
  const { work, step, startedAt, costUsd } = turn;
  const { tone, text } = refineStatus(turn, { tone: "active", text: describeStep(step) });
  const figures = [startedAt && formatElapsed(now - startedAt), costUsd != null && formatCost(costUsd)];

  return (
    <Link
      {...workAddress(work, turn)}
      className="grid grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-2 rounded-lg px-2 py-1.5 hover:bg-hover"
    >
      <StatusDot tone={tone} />
      <span className="truncate">{workName(work)}</span>
      <span className="font-mono text-muted text-xs">{figures.filter(Boolean).join(" · ")}</span>
      <span className="col-span-2 col-start-2 truncate text-muted text-xs">{text}</span>
    </Link>
  );
}

/** The turns that are under way, each with its current step. */
export function RunningNow(): ReactNode {
  const { t } = useTranslation();
  return (
    <Card padding="small">
      <QueryState query={useQuery(runningQuery)}>
        {({ turns, total }) => (
          <>
            {total === 0 && <p className="px-2 py-1.5 text-muted">{t("operations.noneRunning")}</p>}
            {turns.slice(0, MAX_SHOWN).map((turn) => (
              <Row key={turn.runId} turn={turn} />
            ))}
            {total > MAX_SHOWN && (
              <p className="px-2 py-1.5 text-muted">{t("operations.moreRunning", { number: total - MAX_SHOWN })}</p>
            )}
          </>
        )}
      </QueryState>
    </Card>
  );
}
