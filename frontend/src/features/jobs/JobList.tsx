import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { SearchField } from "~/components/ui/SearchField";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { SplitViewRow } from "~/components/ui/SplitView";
import { StatusDot } from "~/components/ui/StatusBadge";

import { formatCount, formatTimeOrDate } from "~/lib/format";
import type { Job } from "./queries";
import { runStatusLabel } from "./runStatus";
import { shortTime } from "./scheduleText";

function JobStatus({ job }: { job: Job }): ReactNode {
  const { t } = useTranslation();
  const status = job.state === "running" ? job.state : job.lastOutcome;

  const shown =
    status &&
    runStatusLabel({
      status,
      waitingFor: job.waitingFor,
      incomplete: job.lastIncomplete,
      failedTools: job.lastFailedTools,
    });
  return (
    <span className="grid justify-items-end gap-0.5">
      {shown && (
        <span className="flex items-center gap-1.5">
          <StatusDot tone={shown.tone} />
          {shown.text}
        </span>
      )}
      {job.last_run_at && job.state !== "running" && job.delivery_failures === 0 && formatTimeOrDate(job.last_run_at)}
      {job.delivery_failures > 0 && (
        <span className="text-danger">{t("jobs.undelivered", { number: formatCount(job.delivery_failures) })}</span>
      )}
    </span>
  );
}

export function JobList({
  jobs,
  current,
  onOpen,
}: {
  jobs: Job[];
  current?: string;
  onOpen: (id: string) => void;
}): ReactNode {
  const { t } = useTranslation();
  const [searchText, setSearchText] = useState("");

  const found = jobs.filter((job) =>
    [job.name, job.prompt, job.schedule_display, ...job.skills]
      .join("\n")
      .toLowerCase()
      .includes(searchText.trim().toLowerCase()),
  );

  const detail = ({ next_run_at, state, runner, waitingFor }: Job): string =>
    [
      runner === "gateway" && t("jobs.runners.gateway"),
      next_run_at ? t("jobs.next", { time: shortTime(next_run_at) }) : !waitingFor && t(`jobs.states.${state}`),
    ]
      .filter(Boolean)
      .join(" · ");

  return (
    <>
      {jobs.length > 0 && (
        <SearchField label={t("jobs.search")} className="shrink-0" value={searchText} onChange={setSearchText} />
      )}
      <nav aria-label={t("screens.jobs")} className="flex min-h-0 flex-col overflow-y-auto">
        {found.length === 0 && <p className="p-2 text-muted">{t(jobs.length > 0 ? "jobs.noMatch" : "jobs.empty")}</p>}
        <ShowMoreList items={found}>
          {(job) => (
            <SplitViewRow
              key={job.id}
              label={job.name}
              detail={detail(job)}
              trailing={<JobStatus job={job} />}
              current={job.id === current}
              onClick={() => onOpen(job.id)}
            />
          )}
        </ShowMoreList>
      </nav>
    </>
  );
}
