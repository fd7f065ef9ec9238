import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { BackendSelect } from "~/components/domain/BackendSelect";
import { ModelSelect } from "~/components/domain/ModelSelect";
import { Labelled, Select } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";

/** Who can be given a job. */
export interface JobRoster {
  agents: Schemas["Agent"][];
  backends: Schemas["Backend"][];
  crews: Schemas["Crew"][];
}

/** Who runs a job. An empty string means the default, or none. */
export interface Worker {
  crewId: string;
  strategy: Schemas["Strategy"];
  agentId: string;
  backendOverride: string;
  model: string;
}

/** The backends that a job runs on: its own, or those of its crew's members. One that is gone is undefined. */
export function backendsOf(
  { crewId, backendOverride }: { crewId?: string | null; backendOverride?: string | null },
  { crews, backends }: JobRoster,
): (Schemas["Backend"] | undefined)[] {
  const workers = crewId ? (crews.find(({ id }) => id === crewId)?.members ?? []) : [{ backendOverride }];
  return workers.map((worker) =>
    worker.backendOverride ? backends.find(({ id }) => id === worker.backendOverride) : backends[0],
  );
}

const STRATEGIES = ["parallel", "sequential", "dag"] as const;

export function WorkerFields({
  worker,
  roster,
  onChange,
}: {
  worker: Worker;
  roster: JobRoster;
  onChange: (change: Partial<Worker>) => void;
}): ReactNode {
  const { t } = useTranslation();
  const { crewId, agentId, backendOverride } = worker;
  const backend = roster.backends.find(({ id }) => id === backendOverride) ?? roster.backends[0];

  const choose = (key: string): void => {
    const [kind, id = ""] = key.split("/");
    onChange(
      kind === "crew" ? { crewId: id, agentId: "", backendOverride: "", model: "" } : { crewId: "", agentId: id },
    );
  };

  const chosen = crewId ? `crew/${crewId}` : `agent/${agentId}`;
  const isGone =
    !!(crewId || agentId) && [...roster.crews, ...roster.agents].every(({ id }) => id !== (crewId || agentId));

  const group = (kind: "agent" | "crew", members: { id: string; name: string }[]): ReactNode =>
    members.length > 0 && (
      <optgroup label={t(`screens.${kind}s`)}>
        {members.map(({ id, name }) => (
          <option key={id} value={`${kind}/${id}`}>
            {name}
          </option>
        ))}
      </optgroup>
    );

  return (
    <div className="grid gap-3 sm:grid-cols-3">
      <Labelled label={t("jobs.fields.worker")}>
        <Select value={chosen} onChange={({ target }) => choose(target.value)}>
          {isGone && <option value={chosen}>{t("jobs.deletedWorker")}</option>}
          <option value="agent/">{t("jobs.plainAgent")}</option>
          {group("agent", roster.agents)}
          {group("crew", roster.crews)}
        </Select>
      </Labelled>
      {crewId ? (
        <Labelled label={t("crews.fields.strategy")}>
          <Select
            value={worker.strategy}
            onChange={({ target }) => onChange({ strategy: STRATEGIES[target.selectedIndex] })}
          >
            {STRATEGIES.map((name) => (
              <option key={name} value={name}>
                {t(`dispatches.strategies.${name}`)}
              </option>
            ))}
          </Select>
        </Labelled>
      ) : (
        <>
          <BackendSelect
            value={worker.backendOverride}
            backends={roster.backends}
            onChange={(id) => onChange({ backendOverride: id, model: "" })}
          />
          <Labelled label={t("jobs.fields.model")}>
            <ModelSelect
              value={worker.model}
              models={backend?.models ?? []}
              onChange={(model) => onChange({ model })}
            />
          </Labelled>
        </>
      )}
    </div>
  );
}
