import { useMutation, useQuery } from "@tanstack/react-query";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/Dialog";
import { Disclosure } from "~/components/Disclosure";
import { Checkbox, Labelled, TextArea, TextField } from "~/components/Fields";
import { api, call, type Schemas } from "~/lib/api";
import { channelName, channelsQuery, type Job, LOCAL } from "./queries";
import { ScheduleFields } from "./ScheduleFields";
import { TestButton } from "./TestButton";
import { type Roster, type Worker, WorkerFields } from "./WorkerFields";

type Texts = "name" | "prompt" | "schedule" | "timezone" | "skills" | "repeat" | "minutes" | "script";
type Draft = Worker & Record<Texts, string> & { deliver: string[]; catchUp: Schemas["CatchUp"] };

function draftOf(job: Job | undefined): Draft {
  return {
    name: job?.name ?? "",
    prompt: job?.prompt ?? "",
    schedule: job?.schedule_display ?? "0 9 * * 1",
    timezone: job?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    catchUp: job?.catchUp ?? "once",
    deliver: job?.deliver.filter((entry) => entry !== LOCAL) ?? [],
    skills: job?.skills.join(", ") ?? "",
    repeat: String(job?.repeat.times ?? ""),
    minutes: String((job?.timeoutSeconds ?? 1800) / 60),
    script: job?.pre_run_script ?? "",
    crewId: job?.crewId ?? "",
    strategy: job?.strategy ?? "parallel",
    agentId: job?.agentId ?? "",
    backendOverride: job?.backendOverride ?? "",
    model: job?.model ?? "",
  };
}

function fieldsOf({ repeat, minutes, script, skills, ...rest }: Draft): Schemas["JobFields"] {
  const limits = { repeat: repeat ? Number(repeat) : null, timeoutSeconds: Math.round(Number(minutes) * 60) };
  return { ...rest, ...limits, skills: rest.crewId ? [] : skills, pre_run_script: script };
}

interface Props {
  /** None for a new one. */
  job?: Job;
  roster: Roster;
  onSaved: (id: string) => void;
  onClose: () => void;
}

export function JobDialog({ job, roster, onSaved, onClose }: Props): ReactNode {
  const [{ t }, [draft, setDraft], channels = []] = [
    useTranslation(),
    useState(() => draftOf(job)),
    useQuery(channelsQuery()).data,
  ];
  const [isOurs, change] = [job?.runner !== "gateway", (part: Partial<Draft>): void => setDraft({ ...draft, ...part })];
  const save = useMutation({
    mutationFn: (body: Schemas["JobFields"]) =>
      call(
        job
          ? api.PATCH("/api/hermes-jobs/{id}", { params: { path: { id: job.id } }, body })
          : api.POST("/api/hermes-jobs", { body }),
      ),
    onSuccess: ({ job }) => onSaved(job.id),
  });
  const bind = (field: Texts): { value: string; onChange: (event: ChangeEvent<{ value: string }>) => void } => ({
    value: draft[field],
    onChange: ({ target }) => change({ [field]: target.value }),
  });
  const entries = [...new Set([...(isOurs ? channels.map(({ id }) => id) : []), ...draftOf(job).deliver])];
  const toggle = (entry: string, on: boolean): void =>
    change({ deliver: on ? [...draft.deliver, entry] : draft.deliver.filter((other) => other !== entry) });
  return (
    <FormDialog
      label={t(job ? "jobs.edit" : "jobs.new")}
      action={t("common.save")}
      busy={save.isPending}
      error={save.error}
      onSubmit={() => save.mutate(fieldsOf(draft))}
      onClose={onClose}
    >
      <Labelled label={t("jobs.fields.name")}>
        <TextField maxLength={200} {...bind("name")} />
      </Labelled>
      <Labelled label={t("jobs.fields.prompt")}>
        <TextArea rows={3} required={!draft.skills} {...bind("prompt")} />
      </Labelled>
      <ScheduleFields schedule={draft.schedule} timezone={draft.timezone} hasFixedZone={!isOurs} onChange={change} />
      <fieldset className="grid min-w-0 gap-1">
        <legend className="mb-1 text-muted">{t("jobs.fields.deliver")}</legend>
        {entries.length === 0 && <p>{t(isOurs ? "jobs.noChannels" : "jobs.historyOnly")}</p>}
        {entries.map((entry) => (
          <div key={entry} className="flex items-center justify-between gap-2">
            <Checkbox
              label={channelName(entry, channels)}
              checked={draft.deliver.includes(entry)}
              onChange={(on) => toggle(entry, on)}
            />
            {channels.some(({ id }) => id === entry) && <TestButton id={entry} />}
          </div>
        ))}
      </fieldset>
      <Disclosure summary={t("jobs.more")} className="-mx-3">
        {isOurs && <WorkerFields worker={draft} roster={roster} onChange={change} />}
        {!draft.crewId && (
          <Labelled label={t("jobs.fields.skills")}>
            <TextField {...bind("skills")} />
          </Labelled>
        )}
        <div className="grid grid-cols-2 items-end gap-3">
          <Labelled label={t("jobs.fields.repeat")}>
            <TextField type="number" min={1} placeholder={t("jobs.noLimit")} {...bind("repeat")} />
          </Labelled>
          {isOurs && (
            <Labelled label={t("jobs.fields.minutes")}>
              <TextField type="number" required min={0} max={1440} step="any" {...bind("minutes")} />
            </Labelled>
          )}
        </div>
        {isOurs && (
          <>
            <Labelled label={t("jobs.fields.script")}>
              <TextArea
                rows={2}
                spellCheck={false}
                className="font-mono"
                placeholder="git log --since=yesterday"
                {...bind("script")}
              />
            </Labelled>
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
