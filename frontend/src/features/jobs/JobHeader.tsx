import { Delete02Icon, PauseIcon, PencilEdit02Icon, PlayIcon, StopIcon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { describeMode } from "~/components/domain/ModeSelect";
import { SettingLink } from "~/components/domain/SettingLink";
import { refineStatus } from "~/components/domain/statusLabel";
import { Button, IconButton } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { FormError } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { formatCount, formatDuration } from "~/lib/format";
import { useProject } from "~/lib/projects";
import { useIsReadOnly } from "~/lib/rights";
import { channelName, channelsQuery, type Job, LOCAL } from "./queries";
import { SandboxOffer } from "./SandboxOffer";
import { describeSchedule, formatInZone } from "./scheduleText";
import type { JobRoster } from "./WorkerFields";

const TONES = { scheduled: "complete", running: "active", paused: "warning", completed: "idle" } as const;

type Action = "pause" | "resume" | "run" | "stop" | "move";

/** Whether the job's agent or crew no longer exists. Older releases allowed deleting one that a job used. */
function hasDeletedWorker({ crewId, agentId }: Job, { crews, agents }: JobRoster): boolean {
  const id = crewId || agentId;
  const all = crewId ? crews : agents;
  return !!id && agents.length > 0 && all.every((worker) => worker.id !== id);
}

function Facts({ job, roster, at }: { job: Job; roster: JobRoster; at: AsOf }): ReactNode {
  const { t } = useTranslation();
  const channels = useQuery(channelsQuery(at)).data ?? [];
  const runsInStudio = job.runner === "studio";
  const worker = [...roster.crews, ...roster.agents].find(({ id }) => id === (job.crewId ?? job.agentId));
  const channelNames = job.deliver.filter((entry) => entry !== LOCAL).map((entry) => channelName(entry, channels));
  const project = useProject(job.projectId);

  const facts = {
    prompt: job.prompt,
    project: project?.name,
    worker: [worker?.name ?? (hasDeletedWorker(job, roster) && t("jobs.deletedWorker")), job.backendOverride, job.model]
      .filter(Boolean)
      .join(" · "),
    mode: runsInStudio && describeMode(job.mode).text,
    skills: job.skills.join(", "),
    script: job.pre_run_script,
    deliver: channelNames.join(", ") || t("jobs.historyOnly"),
    runs: [job.run_count, job.repeat.times].flatMap((count) => (count === null ? [] : formatCount(count))).join(" / "),
    limit: runsInStudio && formatDuration(job.timeoutSeconds * 1000),
    wait: job.waitSeconds && formatDuration(job.waitSeconds * 1000),
    missed: runsInStudio && t(`jobs.missed.${job.catchUp}`),
  };

  return (
    <dl className="grid grid-cols-[max-content_minmax(0,1fr)] gap-x-4 gap-y-1">
      {(Object.keys(facts) as (keyof typeof facts)[])
        .filter((name) => facts[name])
        .map((name) => (
          <div key={name} className="contents">
            <dt className="text-muted">{t(`jobs.facts.${name}`)}</dt>
            <dd className={`wrap-anywhere line-clamp-4 whitespace-pre-wrap ${name === "script" ? "font-mono" : ""}`}>
              {facts[name]}
            </dd>
          </div>
        ))}
    </dl>
  );
}

export function JobHeader({
  job,
  roster,
  at,
  budgets,
  onEdit,
  onDeleted,
}: {
  job: Job;
  roster: JobRoster;
  at: AsOf;
  budgets: ReactNode;
  onEdit: () => void;
  onDeleted: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const [isDeleting, setDeleting] = useState(false);
  const path = { id: job.id };

  const runAction = useMutation({
    mutationFn: (action: Action) => call(api.POST("/api/hermes-jobs/{id}", { params: { path, query: { action } } })),
  });

  const canChange = !useIsReadOnly();
  const runsInGateway = job.runner === "gateway";
  const close = (): void => setDeleting(false);
  const state = refineStatus(job, { tone: TONES[job.state], text: t(`jobs.states.${job.state}`) });

  const button = (action: Action, icon?: typeof PlayIcon): ReactNode => (
    <Button
      ignoreDoubleClick
      icon={icon}
      disabled={runAction.isPending || (action === "run" && job.state === "running")}
      onClick={() => runAction.mutate(action)}
    >
      {t(`jobs.actions.${action}`)}
    </Button>
  );

  return (
    <section aria-label={job.name} className="grid grid-cols-1 gap-3">
      <div className="flex flex-wrap items-center gap-2">
        <h2 className="wrap-anywhere line-clamp-2 min-w-0 font-heading font-semibold text-base">{job.name}</h2>
        <StatusBadge tone={state.tone}>{state.text}</StatusBadge>
        {canChange && (
          <div className="ml-auto flex items-center gap-2">
            {!(runsInGateway && job.state === "completed") && (
              <>
                {job.state === "running" && button("stop", StopIcon)}
                {button("run", PlayIcon)}
                {job.state !== "completed" && (job.enabled ? button("pause", PauseIcon) : button("resume"))}
                <IconButton icon={PencilEdit02Icon} label={t("jobs.edit")} onClick={onEdit} />
              </>
            )}
            <IconButton icon={Delete02Icon} label={t("jobs.delete")} onClick={() => setDeleting(true)} />
          </div>
        )}
      </div>
      <p className="-mt-1 text-muted">
        {describeSchedule(job.schedule, job.timezone)}
        {job.schedule.kind === "cron" && ` · ${job.timezone}`}
        {job.next_run_at && (
          <span className="block">{t("jobs.next", { time: formatInZone(job.next_run_at, job.timezone) })}</span>
        )}
      </p>
      <FormError>{runAction.error?.message}</FormError>
      {runsInGateway && (
        <Notice
          tone={job.driftedTo ? "error" : "info"}
          title={job.driftedTo ? t("jobs.drifted", { model: job.driftedTo }) : t("jobs.theirs")}
          detail={t("jobs.theirsDetail")}
          actions={canChange && button("move")}
        />
      )}
      {canChange && <SandboxOffer job={job} roster={roster} />}
      {job.last_delivery_error && (
        <Notice
          tone="error"
          title={t("jobs.deliveryProblem")}
          detail={job.last_delivery_error}
          actions={!runsInGateway && <SettingLink setting="channels" />}
        />
      )}
      <Disclosure summary={t("jobs.details")} className="-mx-2">
        <Facts job={job} roster={roster} at={at} />
        {budgets}
      </Disclosure>
      {isDeleting && (
        <ConfirmDialog
          label={t("jobs.delete")}
          action={t("common.delete")}
          effect={t("jobs.deleteEffect")}
          run={() => call(api.DELETE("/api/hermes-jobs/{id}", { params: { path } })).then(onDeleted)}
          onClose={close}
        />
      )}
    </section>
  );
}
