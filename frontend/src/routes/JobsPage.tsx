import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Loaded } from "~/components/Loaded";
import { SectionHeader } from "~/components/SectionHeader";
import { Split, SplitRow } from "~/components/Split";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { OwnBudgets } from "~/features/budgets/OwnBudgets";
import { Conversation } from "~/features/chat/Conversation";
import { assistantQuery } from "~/features/connection/queries";
import { crewsQuery } from "~/features/crews/queries";
import { Channels } from "~/features/jobs/Channels";
import { JobDialog } from "~/features/jobs/JobDialog";
import { JobHead } from "~/features/jobs/JobHead";
import { JobList } from "~/features/jobs/JobList";
import { type Job, type JobRun, jobsQuery } from "~/features/jobs/queries";
import { Timeline } from "~/features/jobs/Timeline";
import { useAt } from "~/lib/moment";
import { useCurrent } from "~/lib/useCurrent";
import { DispatchPanel } from "./DispatchPanel";
import { NoBackend } from "./needs";
import { Screen } from "./Page";
import { useRoster } from "./useRoster";

function Live({ run: { sessionKey, dispatchId } }: { run: JobRun }): ReactNode {
  const [at, [isErased, setErased]] = [useAt(), useState(false)];
  if (dispatchId) return !isErased && <DispatchPanel id={dispatchId} onErased={() => setErased(true)} />;
  return (
    <div className="flex h-96 flex-col rounded-lg border border-line-subtle">
      <Conversation session={sessionKey ?? ""} at={at} Approval={ApprovalCard} />
    </div>
  );
}

function ChannelsPane(): ReactNode {
  const bots = useQuery(assistantQuery).data?.bots.filter(({ channel }) => channel === "telegram") ?? [];
  return <Channels at={useAt()} bots={bots.map(({ id }) => id)} />;
}

export function JobsPage(): ReactNode {
  const [{ t }, at, navigate, { open }] = [useTranslation(), useAt(), useNavigate(), useSearch({ from: "/jobs" })];
  const roster = { ...useRoster(), crews: useQuery(crewsQuery(at)).data ?? [] };
  const [query, [editing, setEditing]] = [useQuery(jobsQuery(at)), useState<{ id?: string }>()];
  const edited = useCurrent(query.data, editing?.id, () => setEditing(undefined));
  const show = (open?: string): void => void navigate({ to: "/jobs", search: { open } });
  const page = (jobs: Job[]): ReactNode => {
    const job = jobs.find(({ id }) => id === open);
    const list = (
      <>
        <div>
          <SplitRow label={t("jobs.allRuns")} current={!job && open !== "channels"} onClick={() => show("runs")} />
          <SplitRow label={t("channels.title")} current={open === "channels"} onClick={() => show("channels")} />
        </div>
        <JobList jobs={jobs} current={open} onOpen={show} />
      </>
    );
    return (
      <Split list={list} onBack={!!open && (() => show())}>
        <div key={open} className="relative overflow-y-auto">
          <div className="mx-auto grid max-w-4xl grid-cols-1 gap-4 p-4 sm:p-6">
            {job && (
              <JobHead
                job={job}
                roster={roster}
                at={at}
                onEdit={() => setEditing({ id: job.id })}
                onDeleted={() => show()}
              />
            )}
            {job && (
              <OwnBudgets
                payer={{ scope: "job", scopeId: job.id, name: job.name }}
                at={at}
                canAdd={job.runner === "studio"}
              />
            )}
            {open === "channels" ? (
              <ChannelsPane />
            ) : (
              <section>
                <SectionHeader title={t(job ? "jobs.runs" : "jobs.allRuns")} />
                <Timeline jobId={job?.id} at={at} Live={Live} />
              </section>
            )}
          </div>
        </div>
      </Split>
    );
  };
  const add = at === undefined && (
    <Button look="primary" icon={Add01Icon} onClick={() => setEditing({})}>
      {t("jobs.new")}
    </Button>
  );
  const onSaved = (id: string): void => {
    setEditing(undefined);
    show(id);
  };
  return (
    <Screen title={t("screens.jobs")} actions={add}>
      <div className="p-2 empty:hidden">
        <NoBackend />
      </div>
      <Loaded query={query}>{page}</Loaded>
      {editing && <JobDialog job={edited} roster={roster} onSaved={onSaved} onClose={() => setEditing(undefined)} />}
    </Screen>
  );
}
