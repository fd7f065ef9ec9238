import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { NoBackendNotice } from "~/app/requirements";
import { FullHeightPage } from "~/app/shell/Page";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SplitView, SplitViewRow } from "~/components/ui/SplitView";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { ScopedBudgets } from "~/features/budgets/ScopedBudgets";
import { Conversation } from "~/features/chat/Conversation";
import { crewsQuery } from "~/features/crews/queries";
import { JobDialog } from "~/features/jobs/JobDialog";
import { JobHeader } from "~/features/jobs/JobHeader";
import { JobList } from "~/features/jobs/JobList";
import { JobRunList } from "~/features/jobs/JobRunList";
import { type Job, type JobRun, jobsQuery } from "~/features/jobs/queries";
import { ScheduleTurnDialog } from "~/features/jobs/ScheduleTurnDialog";
import { useAsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";
import { useEditedItem } from "~/lib/useEditedItem";
import { DispatchPanel } from "~/pages/teams/DispatchPanel";
import { useRoster } from "~/pages/teams/useRoster";

function LiveJobRun({ run: { sessionKey, dispatchId } }: { run: JobRun }): ReactNode {
  const at = useAsOf();
  const [isErased, setErased] = useState(false);
  if (dispatchId) return !isErased && <DispatchPanel id={dispatchId} onErased={() => setErased(true)} />;
  return (
    <div className="flex h-96 flex-col rounded-lg border border-line-subtle">
      <Conversation session={sessionKey ?? ""} at={at} Approval={ApprovalCard} />
    </div>
  );
}

export function JobsPage(): ReactNode {
  const { t } = useTranslation();
  const readOnly = useIsReadOnly();
  const at = useAsOf();
  const navigate = useNavigate();
  const { open, from, turn } = useSearch({ from: "/jobs" });
  const roster = { ...useRoster(), crews: useQuery(crewsQuery(at)).data ?? [] };
  const query = useQuery(jobsQuery(at));
  const [editing, setEditing] = useState<{ id?: string }>();
  useRequestedActions({ [t("jobs.new")]: () => setEditing({}) });
  const edited = useEditedItem(query.data, editing?.id, () => setEditing(undefined));
  const show = (open?: string): void => void navigate({ to: "/jobs", search: { open } });

  const page = (jobs: Job[]): ReactNode => {
    const job = jobs.find(({ id }) => id === open);

    const list = (
      <>
        <div>
          <SplitViewRow label={t("jobs.allRuns")} current={!job} onClick={() => show("runs")} />
        </div>
        <JobList jobs={jobs} current={open} onOpen={show} />
      </>
    );

    return (
      <SplitView list={list} onBack={!!open && (() => show())}>
        <div key={open} className="relative overflow-y-auto">
          <div className="mx-auto grid max-w-4xl grid-cols-1 gap-4 p-4 sm:p-6">
            {job && (
              <JobHeader
                job={job}
                roster={roster}
                at={at}
                budgets={
                  <ScopedBudgets
                    target={{ scope: "job", scopeId: job.id, name: job.name }}
                    at={at}
                    canAdd={job.runner === "studio"}
                  />
                }
                onEdit={() => setEditing({ id: job.id })}
                onDeleted={() => show()}
              />
            )}

            <section>
              <SectionHeader title={t(job ? "jobs.runs" : "jobs.allRuns")} />
              <JobRunList jobId={job?.id} at={at} Live={LiveJobRun} />
            </section>
          </div>
        </div>
      </SplitView>
    );
  };

  const add = !readOnly && (
    <Button variant="primary" icon={Add01Icon} onClick={() => setEditing({})}>
      {t("jobs.new")}
    </Button>
  );

  const onSaved = (id: string): void => {
    setEditing(undefined);
    show(id);
  };

  return (
    <FullHeightPage
      actions={
        <>
          <AdminsOnly>
            <Link to="/settings/$section" params={{ section: "channels" }} className="px-2 text-link underline">
              {t("screens.channels")}
            </Link>
          </AdminsOnly>
          {add}
        </>
      }
    >
      <div className="p-2 empty:hidden">
        <NoBackendNotice />
      </div>
      <QueryState query={query}>{page}</QueryState>
      {from && !readOnly && roster.backends.length > 0 && (
        <ScheduleTurnDialog
          sessionKey={from}
          runId={turn}
          roster={roster}
          onSaved={(open) => navigate({ to: "/jobs", search: { open }, replace: true })}
          onClose={() => navigate({ to: "/jobs", search: { open }, replace: true })}
        />
      )}
      {editing && <JobDialog job={edited} roster={roster} onSaved={onSaved} onClose={() => setEditing(undefined)} />}
    </FullHeightPage>
  );
}
