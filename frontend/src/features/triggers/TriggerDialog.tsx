import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { describeMode } from "~/components/domain/ModeSelect";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import { useProjects } from "~/lib/projects";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { describeListening, EXAMPLES, ListeningFields } from "./ListeningFields";
import type { Trigger } from "./queries";
import { fieldsOf, type TriggerValues, valuesOf } from "./triggerValues";
import { type TriggerRoster, WorkFields } from "./WorkFields";

export interface SavedTrigger {
  trigger: Trigger;
  /** Only a new trigger comes with it. */
  secret?: string;
}

interface Props {
  /** Undefined when creating a trigger. */
  trigger?: MaybeDeleted<Trigger>;
  roster: TriggerRoster;
  onSaved: (saved: SavedTrigger | undefined) => void;
  onClose: () => void;
}

function create({ values, headers }: SaveRequest<TriggerValues>): Promise<SavedTrigger> {
  return call(api.POST("/api/triggers", { headers, body: fieldsOf(values) }));
}

function update({ id, version }: Trigger, { changes, headers }: SaveRequest<TriggerValues>): Promise<SavedTrigger> {
  const body = { ...fieldsOf(changes), version };
  return call(api.PATCH("/api/triggers/{id}", { params: { path: { id } }, headers, body }));
}

export function TriggerDialog({ trigger, roster, onSaved, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const saved = valuesOf(trigger);
  const named = [...roster.agents, ...roster.crews, ...useProjects()];

  const textOf = (field: keyof TriggerValues): string | undefined => {
    if (field === "listening") return describeListening(saved.listening);
    if (field === "starts") return t(`triggers.actions.${saved.starts}`);
    if (field === "mode") return describeMode(saved.mode).text;
    return named.find(({ id }) => id === saved[field])?.name;
  };

  const form = useForm({
    draft: `trigger/${trigger?.id ?? "new"}`,
    saved,
    version: trigger?.version,
    isGone: trigger?.isGone,
    save: (attempt) => (trigger ? update(trigger, attempt) : create(attempt)),
    saveAsNew: create,
    amend: async (created, attempt) => ({ ...created, ...(await update(created.trigger, attempt)) }),
    onSaved,
    describe: (field) => ({ label: t(`triggers.fields.${field}`), text: textOf(field) }),
  });

  const { listening, projectId } = form.values;

  return (
    <FormDialog
      label={t(trigger ? "triggers.edit" : "triggers.new")}
      action={t("common.save")}
      form={form}
      onClose={onClose}
    >
      <Labelled label={t("triggers.fields.name")}>
        <TextField required {...form.bind("name")} />
      </Labelled>
      <ProjectField value={projectId} onChange={(projectId) => form.set({ projectId })} />
      <ListeningFields value={listening} onChange={(listening) => form.set({ listening })} />
      <Labelled label={t("triggers.fields.prompt")}>
        <TextArea required rows={4} {...form.bind("prompt")} />
      </Labelled>
      <p className="-mt-2 text-muted text-xs">
        <code className="font-mono">{EXAMPLES[listening.source].prompt}</code> {t("triggers.promptHint")}
      </p>
      <WorkFields form={form} roster={roster} />
      <Labelled label={t("triggers.fields.perMinute")}>
        <TextField required type="number" min={1} max={300} className="w-28" {...form.bind("perMinute")} />
      </Labelled>
    </FormDialog>
  );
}
