import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ModelSelect } from "~/components/domain/ModelSelect";
import { ModeSelect } from "~/components/domain/ModeSelect";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";
import type { Form } from "~/lib/form";
import type { ProjectValues } from "./projectValues";

interface Props {
  form: Form<ProjectValues>;
  agents: Schemas["Agent"][];
  backend: Schemas["Backend"] | undefined;
}

/** How work in a project is done, unless it says otherwise. */
export function ProjectDefaultsFields({ form, agents, backend }: Props): ReactNode {
  const { t } = useTranslation();
  const { agentId, model, mode } = form.values;
  const isAgentGone = !!agentId && agents.every(({ id }) => id !== agentId);

  return (
    <>
      <div className="grid gap-3 sm:grid-cols-2">
        <Labelled label={t("projects.fields.agentId")}>
          <Select {...form.bind("agentId")}>
            <option value="">{t("agents.none")}</option>
            {isAgentGone && <option value={agentId}>{t("jobs.deletedWorker")}</option>}
            {agents.map(({ id, emoji, name }) => (
              <option key={id} value={id}>{`${emoji} ${name}`}</option>
            ))}
          </Select>
        </Labelled>
        <Labelled label={t("projects.fields.model")}>
          <ModelSelect value={model} models={backend?.models ?? []} onChange={(model) => form.set({ model })} />
        </Labelled>
      </div>
      <ModeSelect value={mode} backend={backend} onChange={(mode) => form.set({ mode })} />
      <div className="grid grid-cols-[minmax(0,1fr)_6rem] items-end gap-x-3 gap-y-1">
        <Labelled label={t("projects.fields.checkCommand")}>
          <TextField
            autoComplete="off"
            spellCheck={false}
            className="font-mono"
            placeholder="npm test"
            {...form.bind("checkCommand")}
          />
        </Labelled>
        <Labelled label={t("projects.fields.checkRetries")}>
          <TextField type="number" required min={0} max={10} {...form.bind("checkRetries")} />
        </Labelled>
        <p className="col-span-2 text-muted text-xs">{t("projects.checkHint")}</p>
      </div>
    </>
  );
}
