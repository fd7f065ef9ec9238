import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { describeMode } from "~/components/domain/ModeSelect";
import { FormDialog } from "~/components/ui/Dialog";
import { Disclosure } from "~/components/ui/Disclosure";
import { Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import type { Project } from "~/lib/projects";
import { FolderPicker } from "./FolderPicker";
import { ProjectDefaultsFields } from "./ProjectDefaultsFields";
import {
  changedFields,
  FOLDER_SOURCES,
  folderOf,
  newProjectFields,
  type ProjectValues,
  suggestedFolderName,
  suggestedName,
  valuesOf,
  withoutCredentials,
} from "./projectValues";
import { changeProject } from "./queries";

interface Props {
  /** Undefined when creating a project. */
  project?: Project;
  agents: Schemas["Agent"][];
  backends: Schemas["Backend"][];
  onSaved?: (project: Project) => void;
  onClose: () => void;
}

export function ProjectDialog({ project, agents, backends, onSaved, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  // The draft is kept in the browser's storage, so a token in the address is held only here.
  const [typedUrl, setTypedUrl] = useState("");
  const fullUrl = ({ cloneUrl }: ProjectValues): string =>
    withoutCredentials(typedUrl) === cloneUrl ? typedUrl : cloneUrl;

  const form = useForm<ProjectValues, Schemas["OneProject"]>({
    draft: `project/${project?.id ?? "new"}`,
    saved: valuesOf(project),
    version: project?.version,
    save: ({ values, changes, version, headers }) => {
      if (project) return changeProject(project.id, { ...changedFields(changes), version }, headers);
      const body = newProjectFields({ ...values, cloneUrl: fullUrl(values) });
      return call(api.POST("/api/projects", { headers, body }));
    },
    onSaved: (result) => {
      onClose();
      if (result) onSaved?.(result.project);
    },
    describe: (field) => {
      if (field === "mode") return describeMode(project?.mode);
      const text = field === "agentId" ? agents.find(({ id }) => id === project?.agentId)?.name : undefined;
      return { label: t(`projects.fields.${field}`), text };
    },
  });

  const { values } = form;
  const { source } = values;
  const isExisting = source === "existing";

  return (
    <FormDialog
      label={t(project ? "projects.edit" : "projects.new")}
      action={t(project ? "common.save" : "projects.create")}
      form={form}
      aside={
        form.busy &&
        source === "clone" && (
          <p role="status" className="py-1.5 text-muted">
            {t("projects.cloning")}
          </p>
        )
      }
      onClose={onClose}
    >
      <Labelled label={t("projects.fields.name")}>
        <TextField required={!!project} autoComplete="off" placeholder={suggestedName(values)} {...form.bind("name")} />
      </Labelled>
      {!project && (
        <div className="grid justify-items-start">
          <SegmentedControl
            label={t("projects.fields.source")}
            choices={FOLDER_SOURCES.map((name) => [name, t(`projects.sources.${name}`)])}
            value={source}
            onChange={(source) => form.set({ source })}
          />
        </div>
      )}
      {source === "clone" && (
        <Labelled label={t("projects.fields.cloneUrl")}>
          <TextField
            required
            autoComplete="off"
            spellCheck={false}
            className="font-mono"
            placeholder="https://github.com/owner/repository.git"
            value={fullUrl(values)}
            onChange={({ target }) => {
              setTypedUrl(target.value);
              form.set({ cloneUrl: withoutCredentials(target.value) });
            }}
          />
        </Labelled>
      )}
      <FolderPicker
        label={t(isExisting ? "projects.fields.path" : "projects.parent")}
        required={isExisting}
        value={values.path}
        onChange={(path) => form.set({ path })}
      />
      {!isExisting && (
        <div className="grid grid-cols-1 gap-1">
          <Labelled label={t("projects.fields.folderName")}>
            <TextField
              required={!suggestedFolderName(values)}
              autoComplete="off"
              spellCheck={false}
              className="font-mono"
              placeholder={suggestedFolderName(values)}
              {...form.bind("folderName")}
            />
          </Labelled>
          {folderOf(values) && (
            <p className="wrap-anywhere text-muted text-xs">{t("projects.willBeAt", { path: folderOf(values) })}</p>
          )}
        </div>
      )}
      <div className="grid grid-cols-1 gap-1">
        <Labelled label={t("projects.fields.instructions")}>
          <TextArea rows={3} {...form.bind("instructions")} />
        </Labelled>
        <p className="text-muted text-xs">{t("projects.instructionsHint")}</p>
      </div>
      <Disclosure summary={t("projects.defaults")} startsOpen={!!project} className="-mx-3">
        <ProjectDefaultsFields form={form} agents={agents} backend={backends[0]} />
      </Disclosure>
    </FormDialog>
  );
}
