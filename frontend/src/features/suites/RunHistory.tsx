import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { SuiteRunOutcome } from "~/components/domain/SuiteRunOutcome";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { useAsOf } from "~/lib/asOf";
import { formatDateTime } from "~/lib/format";
import { type SuiteRun, suiteRunsQuery } from "./queries";
import { runCost } from "./runCost";

/** The cases come after the runs, and must stay in reach. */
const FIRST_SHOWN = 5;

function Row({ run }: { run: SuiteRun }): ReactNode {
  const { t } = useTranslation();
  const details = [t(`suiteRuns.causes.${run.cause.kind}`), runCost(run)];
  return (
    <Link
      to="/suite-runs/$id"
      params={{ id: run.id }}
      className="flex flex-wrap items-center gap-x-4 gap-y-1 rounded-lg px-2 py-1.5 -outline-offset-2 hover:bg-hover"
    >
      <span className="min-w-0 flex-1 basis-56">
        <span className="block">{formatDateTime(run.startedAt)}</span>
        <span className="block text-muted text-xs">{details.filter(Boolean).join(" · ")}</span>
      </span>
      <SuiteRunOutcome run={run} />
    </Link>
  );
}

export function RunHistory({ id }: { id: string }): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(suiteRunsQuery(id, useAsOf()));
  const [showsAll, setShowsAll] = useState(false);

  return (
    <Card padding="small">
      <QueryState query={query}>
        {(runs) => (
          <>
            {runs.length === 0 && <p className="px-2 py-1.5 text-muted">{t("suites.noRuns")}</p>}
            {(showsAll ? runs : runs.slice(0, FIRST_SHOWN)).map((run) => (
              <Row key={run.id} run={run} />
            ))}
            {(showsAll ? query.hasNextPage : runs.length > FIRST_SHOWN) && (
              <Button className="m-2" onClick={() => (showsAll ? query.fetchNextPage() : setShowsAll(true))}>
                {t("common.more")}
              </Button>
            )}
          </>
        )}
      </QueryState>
    </Card>
  );
}
