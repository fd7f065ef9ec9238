import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Checkbox, Labelled, Select, TextField } from "~/components/ui/Fields";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import type { Schemas } from "~/lib/api/client";
import { type CrewRunOptions, resolveCrewRun } from "./crewRun";

interface Props {
  details: Schemas["WholeCrew"];
  options: CrewRunOptions;
  onChange: (options: CrewRunOptions) => void;
}

export function CrewRunFields({ details, options, onChange }: Props): ReactNode {
  const { t, i18n } = useTranslation();
  const { crew, workflow } = details;
  const { strategy, target } = resolveCrewRun(details, options);
  const strategies = (["parallel", "sequential", "dag"] as const).filter(
    (name) => name !== "dag" || workflow?.tasks.length,
  );
  const names = crew.members.filter(({ id }) => target === "all" || id === target).map(({ name }) => name);
  const set = (changed: Partial<CrewRunOptions>): void => onChange({ ...options, ...changed });

  return (
    <>
      <div className="grid justify-items-start gap-1">
        <SegmentedControl
          label={t("crews.fields.strategy")}
          choices={strategies.map((name) => [name, t(`dispatches.strategies.${name}`)])}
          value={strategy}
          onChange={(strategy) => set({ strategy })}
        />
        <p className="wrap-anywhere text-muted">
          {t(`crews.confirm.${strategy}`, { names: new Intl.ListFormat(i18n.language).format(names) })}
        </p>
      </div>
      <div className="grid grid-cols-2 items-end gap-3">
        <Labelled label={t("crews.fields.target")}>
          <Select value={target} disabled={strategy === "dag"} onChange={({ target }) => set({ target: target.value })}>
            <option value="all">{t("crews.allMembers")}</option>
            {crew.members.map(({ id, displayName }) => (
              <option key={id} value={id}>
                {displayName}
              </option>
            ))}
          </Select>
        </Labelled>
        <Labelled label={t("dispatches.timeLimit")}>
          <TextField
            type="number"
            required
            min={1}
            max={1440}
            value={options.minutes}
            onChange={({ target }) => set({ minutes: target.value })}
          />
        </Labelled>
      </div>
      <Checkbox
        label={t("crews.fields.reviewTask")}
        checked={options.reviewTask}
        onChange={(reviewTask) => set({ reviewTask })}
      />
    </>
  );
}
