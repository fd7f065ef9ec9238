import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { describeMode, ModeSelect } from "~/components/domain/ModeSelect";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { FormDialog } from "~/components/ui/Dialog";
import { Disclosure } from "~/components/ui/Disclosure";
import { Checkbox, Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { api, call, type Schemas } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import type { Mode } from "~/lib/modes";
import { useProject } from "~/lib/projects";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { channelName, channelsQuery, type Job, LOCAL } from "./queries";
import { ScheduleFields } from "./ScheduleFields";
import { editableText } from "./simpleSchedule";
import { TestChannelButton } from "./TestChannelButton";
import { backendsOf, type JobRoster, type Worker, WorkerFields } from "./WorkerFields";

type TextFieldName =
  | "name"
  | "prompt"
  | "schedule"
  | "timezone"
  | "skills"
  | "repeat"
  | "minutes"
  | "waitMinutes"
  | "script"
  | "projectId";
type Values = Worker &
  Record<TextFieldName, string> & { deliver: string[]; catchUp: Schemas["CatchUp"]; mode: Mode | null };

function valuesOf(job: Job | undefined): Values {
  return {
    name: job?.name ?? "",
    prompt: job?.prompt ?? "",
    schedule: job ? editableText(job.schedule, job.timezone) : "0 9 * * 1-5",
    timezone: job?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    catchUp: job?.catchUp ?? "once",
    deliver: job?.deliver.filter((entry) => entry !== LOCAL) ?? [],
    skills: job?.skills.join(", ") ?? "",
    repeat: String(job?.repeat.times ?? ""),
    minutes: String((job?.timeoutSeconds ?? 1800) / 60),
    waitMinutes: job?.waitSeconds ? String(job.waitSeconds / 60) : "",
    mode: job?.mode ?? null,
    script: job?.pre_run_script ?? "",
    projectId: job?.projectId ?? "",
    crewId: job?.crewId ?? "",
    strategy: job?.strategy ?? "parallel",
    agentId: job?.agentId ?? "",
    backendOverride: job?.backendOverride ?? "",
    model: job?.model ?? "",
  };
}

const LABELS = {
  name: "jobs.fields.name",
  prompt: "jobs.fields.prompt",
  schedule: "jobs.fields.schedule",
  timezone: "jobs.fields.timezone",
  catchUp: "jobs.catchUp.once",
  deliver: "jobs.fields.deliver",
  skills: "jobs.fields.skills",
  repeat: "jobs.fields.repeat",
  minutes: "jobs.fields.minutes",
  waitMinutes: "jobs.fields.waitMinutes",
  mode: "modes.title",
  script: "jobs.fields.script",
  projectId: "projects.one",
  crewId: "jobs.fields.worker",
  strategy: "crews.fields.strategy",
  agentId: "jobs.fields.worker",
  backendOverride: "backends.one",
  model: "jobs.fields.model",
} as const;

function fieldsOf({ repeat, minutes, waitMinutes, script, skills, ...rest }: Partial<Values>): Schemas["JobFields"] {
  return {
    ...rest,
    skills: rest.crewId ? [] : skills,
    pre_run_script: script,
    ...(repeat !== undefined && { repeat: repeat ? Number(repeat) : null }),
    ...(minutes !== undefined && { timeoutSeconds: Math.round(Number(minutes) * 60) }),
    ...(waitMinutes !== undefined && { waitSeconds: waitMinutes ? Math.round(Number(waitMinutes) * 60) : null }),
  };
}

function changeJob(
  { id, version }: Job,
  { changes, values, headers }: SaveRequest<Values>,
): Promise<Schemas["OneJob"]> {
  // A one-off schedule is a local time, so it must be sent again when the time zone changes.
  const body = { ...fieldsOf(changes), ...(changes.timezone && { schedule: values.schedule }), version };
  return call(api.PATCH("/api/hermes-jobs/{id}", { params: { path: { id } }, headers, body }));
}

function createJob({ values, headers }: SaveRequest<Values>): Promise<Schemas["OneJob"]> {
  return call(api.POST("/api/hermes-jobs", { headers, body: fieldsOf(values) }));
}

/** The turn that a new job is made from. */
export interface JobOrigin {
  sessionKey: string;
  runId: string;
  values: Partial<Values>;
  /** The names of the turn's files, which a job cannot have. */
  attachments: string[];
}

interface Props {
  /** Undefined when creating a job. */
  job?: MaybeDeleted<Job>;
  origin?: JobOrigin;
  /** The project that a new job is in at first. */
  projectId?: string;
  roster: JobRoster;
  onSaved: (id: string) => void;
  onClose: () => void;
}

export function JobDialog({ job, origin, projectId, roster, onSaved, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const saved = { ...valuesOf(job), ...(projectId && { projectId }), ...origin?.values };
  const savedProject = useProject(saved.projectId);
  const channels = useQuery(channelsQuery()).data ?? [];

  const shown: Partial<Record<keyof Values, string>> = {
    deliver: saved.deliver.map((entry) => channelName(entry, channels)).join(", "),
    catchUp: t(saved.catchUp === "once" ? "forms.on" : "forms.off"),
    crewId: roster.crews.find(({ id }) => id === saved.crewId)?.name,
    agentId: roster.agents.find(({ id }) => id === saved.agentId)?.name,
    projectId: savedProject?.name,
    mode: describeMode(saved.mode).text,
    strategy: t(`dispatches.strategies.${saved.strategy}`),
  };

  const form = useForm({
    draft: `job/${job?.id ?? origin?.runId ?? projectId ?? "new"}`,
    about: origin?.sessionKey,
    saved,
    version: job?.version,
    isGone: job?.isGone,
    save: (attempt) => (job ? changeJob(job, attempt) : createJob(attempt)),
    saveAsNew: createJob,
    amend: (created, attempt) => changeJob(created.job, attempt),
    onSaved: (result) => (result ? onSaved(result.job.id) : onClose()),
    describe: (field) => ({ label: t(LABELS[field]), text: shown[field] }),
  });

  const { values: draft, set: change, bind } = form;
  const runsInStudio = job?.runner !== "gateway";

  const entries = [
    ...new Set([...(runsInStudio ? channels.map(({ id }) => id) : []), ...saved.deliver, ...draft.deliver]),
  ];

  const toggle = (entry: string, on: boolean): void =>
    change({ deliver: on ? [...draft.deliver, entry] : draft.deliver.filter((other) => other !== entry) });

  return (
    <FormDialog label={t(job ? "jobs.edit" : "jobs.new")} action={t("common.save")} form={form} onClose={onClose}>
      {origin && <p className="text-muted">{t("jobs.origin.lead")}</p>}
      {origin && origin.attachments.length > 0 && (
        <Notice
          tone="info"
          title={t("jobs.origin.noAttachments")}
          detail={t("jobs.origin.leftBehind", { names: origin.attachments.join(", ") })}
        />
      )}
      <Labelled label={t("jobs.fields.name")}>
        <TextField {...bind("name")} />
      </Labelled>
      <Labelled label={t("jobs.fields.prompt")}>
        <TextArea rows={3} required={!draft.skills} {...bind("prompt")} />
      </Labelled>
      {runsInStudio && <ProjectField value={draft.projectId} onChange={(projectId) => change({ projectId })} />}
      <ScheduleFields
        schedule={draft.schedule}
        timezone={draft.timezone}
        hasFixedZone={!runsInStudio}
        onChange={change}
      />
      <AdminsOnly>
        <fieldset className="grid min-w-0 gap-1">
          <legend className="mb-1 text-muted">{t("jobs.fields.deliver")}</legend>
          {entries.length === 0 && <p>{t(runsInStudio ? "jobs.noChannels" : "jobs.historyOnly")}</p>}
          {entries.map((entry) => (
            <div key={entry} className="flex items-center justify-between gap-2">
              <Checkbox
                label={channelName(entry, channels)}
                checked={draft.deliver.includes(entry)}
                onChange={(on) => toggle(entry, on)}
              />
              {channels.some(({ id }) => id === entry) && <TestChannelButton id={entry} />}
            </div>
          ))}
        </fieldset>
      </AdminsOnly>
      <Disclosure summary={t("jobs.more")} startsOpen={!!origin} className="-mx-3">
        {runsInStudio && <WorkerFields worker={draft} roster={roster} onChange={change} />}
        {runsInStudio && (
          <ModeSelect
            projectId={draft.projectId}
            value={draft.mode}
            backend={draft.crewId ? undefined : backendsOf(draft, roster)[0]}
            onChange={(mode) => change({ mode })}
          />
        )}
        {!draft.crewId && (
          <Labelled label={t("jobs.fields.skills")}>
            <TextField {...bind("skills")} />
          </Labelled>
        )}
        <div className="grid grid-cols-2 items-end gap-3">
          <Labelled label={t("jobs.fields.repeat")}>
            <TextField type="number" min={1} placeholder={t("jobs.noLimit")} {...bind("repeat")} />
          </Labelled>
          {runsInStudio && (
            <Labelled label={t("jobs.fields.minutes")}>
              <TextField type="number" required min={0} max={1440} step="any" {...bind("minutes")} />
            </Labelled>
          )}
        </div>
        {runsInStudio && (
          <>
            <div className="grid grid-cols-1 gap-1">
              <Labelled label={t("jobs.fields.waitMinutes")}>
                <TextField
                  type="number"
                  min={0}
                  step="any"
                  placeholder={t("jobs.untilNextDue")}
                  {...bind("waitMinutes")}
                />
              </Labelled>
              <p className="text-muted text-xs">{t("jobs.waitHint")}</p>
            </div>
            <AdminsOnly>
              <Labelled label={t("jobs.fields.script")}>
                <TextArea
                  rows={2}
                  spellCheck={false}
                  className="font-mono"
                  placeholder="git log --since=yesterday"
                  {...bind("script")}
                />
              </Labelled>
            </AdminsOnly>
            <Checkbox
              label={t("jobs.catchUp.once")}
              checked={draft.catchUp === "once"}
              onChange={(on) => change({ catchUp: on ? "once" : "skip" })}
            />
          </>
        )}
      </Disclosure>
    </FormDialog>
  );
}
