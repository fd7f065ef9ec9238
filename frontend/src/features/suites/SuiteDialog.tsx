import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ModelSelect } from "~/components/domain/ModelSelect";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, Labelled, Select, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import { usePerson } from "~/lib/people";
import { useProject } from "~/lib/projects";
import { ChoiceList } from "./ChoiceList";
import { agentName, type NamedAgent } from "./names";
import type { Suite } from "./queries";
import { settingTexts } from "./settingTexts";

const UNRECORDED_CALLS = ["stop", "sandbox"] as const;

function valuesOf(suite: Suite | undefined) {
  return {
    name: suite?.name ?? "",
    projectId: suite?.projectId ?? "",
    backend: suite?.backend ?? "",
    models: suite?.models ?? [],
    agents: suite?.agents ?? [],
    repeats: String(suite?.repeats ?? 3),
    judgeModel: suite?.judgeModel ?? "",
    unrecordedCalls: suite?.unrecordedCalls ?? "stop",
    runsOnChange: suite?.runsOnChange ?? false,
  };
}

type Values = ReturnType<typeof valuesOf>;

function bodyOf({ repeats, ...rest }: Partial<Values>): Schemas["SuiteBody"] {
  return { ...rest, repeats: repeats === undefined ? undefined : Number(repeats) };
}

function updateSuite({ id, version }: Suite, { changes, headers }: SaveRequest<Values>): Promise<Schemas["OneSuite"]> {
  const body = { ...bodyOf(changes), version };
  return call(api.PATCH("/api/suites/{id}", { params: { path: { id } }, headers, body }));
}

function createSuite({ values, headers }: SaveRequest<Values>): Promise<Schemas["OneSuite"]> {
  // Only an admin may send this field.
  const body = { ...bodyOf(values), runsOnChange: values.runsOnChange || undefined };
  return call(api.POST("/api/suites", { headers, body }));
}

interface Props {
  /** Undefined when creating a suite. */
  suite?: Suite;
  backends: Schemas["Backend"][];
  agents: NamedAgent[];
  onCreated?: (id: string) => void;
  onClose: () => void;
}

export function SuiteDialog({ suite, backends, agents, onCreated, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const { isAdmin } = usePerson();
  const project = useProject(suite?.projectId);

  const form = useForm({
    draft: `suite/${suite?.id ?? "new"}`,
    saved: valuesOf(suite),
    version: suite?.version,
    save: (attempt) => (suite ? updateSuite(suite, attempt) : createSuite(attempt)),
    amend: (created, attempt) => updateSuite(created.suite, attempt),
    onSaved: (saved) => {
      onClose();
      if (saved) onCreated?.(saved.suite.id);
    },
    describe: (field) => ({
      label: t(`suites.fields.${field}`),
      text: suite && settingTexts(suite, agents, project)[field],
    }),
  });

  const { values, set } = form;
  const usable = backends.filter(({ confinement }) => isAdmin || confinement !== "refused");
  const chosen = usable.filter(({ id }) => !values.backend || id === values.backend);
  const models = [...new Set(chosen.flatMap((backend) => backend.models))];

  return (
    <FormDialog
      label={t(suite ? "suites.settings" : "suites.new")}
      action={t("common.save")}
      form={form}
      onClose={onClose}
    >
      <Labelled label={t("suites.fields.name")}>
        <TextField required autoComplete="off" {...form.bind("name")} />
      </Labelled>
      <ProjectField value={values.projectId} onChange={(projectId) => set({ projectId })} />
      <Labelled label={t("suites.fields.backend")}>
        <Select {...form.bind("backend")}>
          <option value="">{t("suites.asRecorded")}</option>
          {[...new Set([...usable.map(({ id }) => id), values.backend].filter(Boolean))].map((id) => (
            <option key={id}>{id}</option>
          ))}
        </Select>
      </Labelled>
      <ChoiceList
        label={t("suites.fields.models")}
        noneLabel={t("suites.asRecorded")}
        options={models}
        value={values.models}
        onChange={(models) => set({ models })}
      />
      <ChoiceList
        label={t("suites.fields.agents")}
        noneLabel={t("suites.asRecorded")}
        options={agents.map(({ id }) => id)}
        nameOf={(id) => agentName(id, agents)}
        value={values.agents}
        onChange={(agents) => set({ agents })}
      />
      <div className="grid grid-cols-[7rem_minmax(0,1fr)] gap-3">
        <Labelled label={t("suites.fields.repeats")}>
          <TextField required type="number" min={1} max={50} {...form.bind("repeats")} />
        </Labelled>
        <Labelled label={t("suites.fields.judgeModel")}>
          <ModelSelect value={values.judgeModel} models={models} onChange={(judgeModel) => set({ judgeModel })} />
        </Labelled>
      </div>
      <div className="grid grid-cols-1 gap-1">
        <Labelled label={t("suites.fields.unrecordedCalls")}>
          <Select {...form.bind("unrecordedCalls")}>
            {UNRECORDED_CALLS.map((choice) => (
              <option key={choice} value={choice}>
                {t(`suites.unrecorded.${choice}`)}
              </option>
            ))}
          </Select>
        </Labelled>
        <p className="text-muted text-xs">{t(`suites.unrecordedDetail.${values.unrecordedCalls}`)}</p>
      </div>
      <AdminsOnly>
        <Checkbox
          label={t("suites.fields.runsOnChange")}
          checked={values.runsOnChange}
          onChange={(runsOnChange) => set({ runsOnChange })}
        />
      </AdminsOnly>
    </FormDialog>
  );
}
