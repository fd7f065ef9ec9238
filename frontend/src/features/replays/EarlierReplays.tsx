import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import type { Schemas } from "~/lib/api/client";
import { formatTimeOrDate } from "~/lib/format";
import { type Run, replaysQuery } from "./queries";
import { RunBadge } from "./RunBadge";

export function EarlierReplays({ runId, agents }: { runId: string; agents: Schemas["Agent"][] }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(replaysQuery(runId));
  if (query.isPending || query.data?.length === 0) return null;

  const row = (run: Run): ReactNode => (
    <li key={run.id}>
      <Link
        to="/replays/$runId"
        params={{ runId: run.id }}
        className="-outline-offset-2 flex min-h-9 items-center gap-2 rounded-lg px-2 hover:bg-hover"
      >
        <span className="min-w-0 flex-1 truncate font-mono text-xs">{run.model ?? run.backend}</span>
        <span className="truncate text-xs">{agents.find(({ id }) => id === run.agentId)?.name}</span>
        <span className="shrink-0 text-muted text-xs">{formatTimeOrDate(run.requestedAt)}</span>
        <RunBadge run={run} />
      </Link>
    </li>
  );

  return (
    <section aria-label={t("replays.earlier")}>
      <h3 className="mb-1 text-muted">{t("replays.earlier")}</h3>
      <QueryState query={query}>
        {(replays) => <ul className="max-h-48 overflow-y-auto rounded-lg border">{replays.map(row)}</ul>}
      </QueryState>
    </section>
  );
}
