import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { BackendSelect } from "~/components/domain/BackendSelect";
import { ModelSelect } from "~/components/domain/ModelSelect";
import { ModeSelect } from "~/components/domain/ModeSelect";
import { Labelled, Select } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";
import type { Form } from "~/lib/form";
import type { TriggerValues } from "./triggerValues";

/** Who can be given a trigger's work. */
export interface TriggerRoster {
  agents: Schemas["Agent"][];
  backends: Schemas["Backend"][];
  crews: Schemas["Crew"][];
}

const ACTIONS = ["turn", "card", "crew", "mission"] as const;
const STRATEGIES = ["parallel", "sequential", "dag"] as const;

function optionsFor(workers: { id: string; name: string }[]): ReactNode {
  return workers.map(({ id, name }) => (
    <option key={id} value={id}>
      {name}
    </option>
  ));
}

export function WorkFields({ form, roster }: { form: Form<TriggerValues>; roster: TriggerRoster }): ReactNode {
  const { t } = useTranslation();
  const { starts, backendOverride, model, mode, projectId } = form.values;
  const hasModel = starts === "turn" || starts === "mission";
  const backend = roster.backends.find(({ id }) => hasModel && id === backendOverride) ?? roster.backends[0];

  return (
    <>
      <div className="grid gap-3 sm:grid-cols-2">
        <Labelled label={t("triggers.fields.starts")}>
          <Select value={starts} onChange={({ target }) => form.set({ starts: ACTIONS[target.selectedIndex] })}>
            {ACTIONS.map((action) => (
              <option key={action} value={action} disabled={action === "crew" && roster.crews.length === 0}>
                {t(`triggers.actions.${action}`)}
              </option>
            ))}
          </Select>
        </Labelled>
        {(starts === "turn" || starts === "card") && (
          <Labelled label={t("triggers.fields.agentId")}>
            <Select {...form.bind("agentId")}>
              <option value="">{t(starts === "card" ? "triggers.nobody" : "jobs.plainAgent")}</option>
              {optionsFor(roster.agents)}
            </Select>
          </Labelled>
        )}
        {starts === "crew" && (
          <>
            <Labelled label={t("triggers.fields.crewId")}>
              <Select required {...form.bind("crewId")}>
                <option value="" />
                {optionsFor(roster.crews)}
              </Select>
            </Labelled>
            <Labelled label={t("crews.fields.strategy")}>
              <Select {...form.bind("strategy")}>
                {optionsFor(STRATEGIES.map((id) => ({ id, name: t(`dispatches.strategies.${id}`) })))}
              </Select>
            </Labelled>
          </>
        )}
        {hasModel && (
          <>
            <BackendSelect
              value={backendOverride}
              backends={roster.backends}
              onChange={(id) => form.set({ backendOverride: id, model: "" })}
            />
            <Labelled label={t("triggers.fields.model")}>
              <ModelSelect value={model} models={backend?.models ?? []} onChange={(model) => form.set({ model })} />
            </Labelled>
          </>
        )}
      </div>
      <ModeSelect
        hasNoDefault
        value={mode}
        backend={starts === "crew" ? undefined : backend}
        projectId={projectId}
        onChange={(mode) => mode && form.set({ mode })}
      />
    </>
  );
}
