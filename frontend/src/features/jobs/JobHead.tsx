import { Delete02Icon, PauseIcon, PencilEdit02Icon, PlayIcon, StopIcon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { FormError } from "~/components/Fields";
import { Notice } from "~/components/Notice";
import { StatusBadge } from "~/components/StatusBadge";
import { qualified } from "~/components/StepBadge";
import { api, call } from "~/lib/api";
import { formatCount, formatDuration } from "~/lib/format";
import type { At } from "~/lib/moment";
import { channelName, channelsQuery, type Job, LOCAL } from "./queries";
import type { Roster } from "./WorkerFields";
import { inWords, timeIn } from "./words";

const TONES = { scheduled: "complete", running: "active", paused: "warning", completed: "idle" } as const;

type Action = "pause" | "resume" | "run" | "stop" | "move";

/** Its agent or crew was deleted before that was refused. */
function isOrphan({ crewId, agentId }: Job, { crews, agents }: Roster): boolean {
  const [id, all] = crewId ? [crewId, crews] : [agentId, agents];
  return !!id && agents.length > 0 && all.every((worker) => worker.id !== id);
}

function Facts({ job, roster, at }: { job: Job; roster: Roster; at: At }): ReactNode {
  const [{ t }, channels = [], isOurs] = [useTranslation(), useQuery(channelsQuery(at)).data, job.runner === "studio"];
  const worker = [...roster.crews, ...roster.agents].find(({ id }) => id === (job.crewId ?? job.agentId));
  const outlets = job.deliver.filter((entry) => entry !== LOCAL).map((entry) => channelName(entry, channels));
  const facts = {
    schedule: `${inWords(job.schedule, job.timezone)} · ${job.timezone}`,
    next: job.next_run_at && timeIn(job.next_run_at, job.timezone),
    prompt: job.prompt,
    worker: [worker?.name ?? (isOrphan(job, roster) && t("jobs.deletedWorker")), job.backendOverride, job.model]
      .filter(Boolean)
      .join(" · "),
    skills: job.skills.join(", "),
    script: job.pre_run_script,
    deliver: outlets.join(", ") || t("jobs.historyOnly"),
    runs: [job.run_count, job.repeat.times].flatMap((count) => (count === null ? [] : formatCount(count))).join(" / "),
    limit: isOurs && formatDuration(job.timeoutSeconds * 1000),
    missed: isOurs && t(`jobs.missed.${job.catchUp}`),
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

export function JobHead({
  job,
  roster,
  at,
  onEdit,
  onDeleted,
}: {
  job: Job;
  roster: Roster;
  at: At;
  onEdit: () => void;
  onDeleted: () => void;
}): ReactNode {
  const [{ t }, [isDeleting, setDeleting], path] = [useTranslation(), useState(false), { id: job.id }];
  const act = useMutation({
    mutationFn: (action: Action) => call(api.POST("/api/hermes-jobs/{id}", { params: { path, query: { action } } })),
  });
  const [isNow, isTheirs, close] = [at === undefined, job.runner === "gateway", (): void => setDeleting(false)];
  const state = qualified(job, { tone: TONES[job.state], text: t(`jobs.states.${job.state}`) });
  const button = (action: Action, icon?: typeof PlayIcon): ReactNode => (
    <Button
      once
      icon={icon}
      disabled={act.isPending || (action === "run" && job.state === "running")}
      onClick={() => act.mutate(action)}
    >
      {t(`jobs.actions.${action}`)}
    </Button>
  );
  return (
    <section aria-label={job.name} className="grid grid-cols-1 gap-3">
      <div className="flex flex-wrap items-center gap-2">
        <h2 className="wrap-anywhere line-clamp-2 min-w-0 font-heading font-semibold text-base">{job.name}</h2>
        <StatusBadge tone={state.tone}>{state.text}</StatusBadge>
        {isNow && (
          <div className="ml-auto flex items-center gap-2">
            {!(isTheirs && job.state === "completed") && (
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
      <FormError>{act.error?.message}</FormError>
      {isTheirs && (
        <Notice
          tone={job.driftedTo ? "error" : "info"}
          title={job.driftedTo ? t("jobs.drifted", { model: job.driftedTo }) : t("jobs.theirs")}
          detail={t("jobs.theirsDetail")}
          actions={isNow && button("move")}
        />
      )}
      {job.last_delivery_error && (
        <Notice tone="error" title={t("jobs.deliveryProblem")} detail={job.last_delivery_error} />
      )}
      <Facts job={job} roster={roster} at={at} />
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
