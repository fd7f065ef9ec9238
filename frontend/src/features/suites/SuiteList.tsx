import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { SuiteRunOutcome } from "~/components/domain/SuiteRunOutcome";
import { Card } from "~/components/ui/Card";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import type { Schemas } from "~/lib/api/client";
import { formatTimeOrDate } from "~/lib/format";
import { useProject } from "~/lib/projects";

function Row({ suite }: { suite: Schemas["ListedSuite"] }): ReactNode {
  const { t } = useTranslation();
  const { id, name, caseCount, lastRun, runsOnChange, projectId } = suite;
  const details = [
    t("suites.caseCount", { count: caseCount }),
    useProject(projectId)?.name,
    runsOnChange && t("suites.runsOnChanges"),
    lastRun ? t("suites.lastRun", { when: formatTimeOrDate(lastRun.startedAt) }) : t("suites.neverRun"),
  ];
  return (
    <Link
      to="/suites/$id"
      params={{ id }}
      className="flex flex-wrap items-center gap-x-4 gap-y-1 rounded-lg px-3 py-2 -outline-offset-2 hover:bg-hover"
    >
      <span className="min-w-0 flex-1 basis-56">
        <span className="block truncate font-medium">{name}</span>
        <span className="block truncate text-muted text-xs">{details.filter(Boolean).join(" · ")}</span>
      </span>
      {lastRun && <SuiteRunOutcome run={lastRun} />}
    </Link>
  );
}

export function SuiteList({ suites }: { suites: Schemas["ListedSuite"][] }): ReactNode {
  return (
    <Card padding="small">
      <ShowMoreList items={suites}>{(suite) => <Row key={suite.id} suite={suite} />}</ShowMoreList>
    </Card>
  );
}
