import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { BackendSelect } from "~/components/domain/BackendSelect";
import { ModelSelect } from "~/components/domain/ModelSelect";
import { ModeSelect } from "~/components/domain/ModeSelect";
import { Checkbox, Labelled, Select, TextField } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";
import type { MissionSettings } from "./settings";

interface Props {
  settings: MissionSettings;
  backends: Schemas["Backend"][];
  hasProject: boolean;
  onChange: (change: Partial<MissionSettings>) => void;
}

export function MissionSettingsFields({ settings, backends, hasProject, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const backend = backends.find(({ id }) => id === settings.backendOverride) ?? backends[0];

  const hinted = (name: Exclude<keyof MissionSettings, "backendOverride" | "mode">, field: ReactNode): ReactNode => (
    <div className="grid grid-cols-1 gap-1">
      {typeof settings[name] === "boolean" ? field : <Labelled label={t(`conductor.fields.${name}`)}>{field}</Labelled>}
      <p className="text-muted text-xs">{t(`conductor.hints.${name}`)}</p>
    </div>
  );

  const model = (name: "orchestratorModel" | "workerModel"): ReactNode =>
    hinted(
      name,
      <ModelSelect
        value={settings[name]}
        models={backend?.models ?? []}
        onChange={(model) => onChange({ [name]: model })}
      />,
    );

  const flag = (name: "supervised" | "reviewPlan"): ReactNode =>
    hinted(
      name,
      <Checkbox
        label={t(`conductor.fields.${name}`)}
        checked={settings[name]}
        onChange={(on) => onChange({ [name]: on })}
      />,
    );

  const text = (name: "projectsDir" | "stepMinutes" | "limitUsd" | "limitTokens", type: string): ReactNode =>
    hinted(
      name,
      <TextField
        type={type}
        min={0}
        step="any"
        value={settings[name]}
        onChange={({ target }) => onChange({ [name]: target.value })}
      />,
    );

  return (
    <>
      {(backends.length > 1 || settings.backendOverride) && (
        <BackendSelect
          value={settings.backendOverride}
          backends={backends}
          onChange={(id) => onChange({ backendOverride: id, orchestratorModel: "", workerModel: "" })}
        />
      )}
      {model("orchestratorModel")}
      {model("workerModel")}
      {!hasProject && text("projectsDir", "text")}
      {hinted(
        "maxParallel",
        <Select value={settings.maxParallel} onChange={({ target }) => onChange({ maxParallel: Number(target.value) })}>
          {[1, 2, 3, 4, 5].map((count) => (
            <option key={count}>{count}</option>
          ))}
        </Select>,
      )}
      <ModeSelect value={settings.mode || null} backend={backend} onChange={(mode) => onChange({ mode: mode ?? "" })} />
      {flag("supervised")}
      {flag("reviewPlan")}
      {text("stepMinutes", "number")}
      {text("limitUsd", "number")}
      {text("limitTokens", "number")}
    </>
  );
}
