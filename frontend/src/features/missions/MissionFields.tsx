import { type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { WorktreeCheckbox } from "~/components/domain/worktrees/WorktreeCheckbox";
import { Button } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import type { Schemas } from "~/lib/api/client";
import { isPressed, SHORTCUTS } from "~/lib/shortcuts";
import { useStore } from "~/lib/store";
import { MissionSettingsFields } from "./MissionSettingsFields";
import { type MissionValues, valuesFromTemplate } from "./missionValues";
import { changeSettings, type MissionSettings, missionSettings } from "./settings";

interface Props {
  values: MissionValues;
  templates: Schemas["Template"][];
  backends: Schemas["Backend"][];
  /** Shown while the mission is to be supervised. */
  supervision: (backend: string | undefined) => ReactNode;
  onChange: (changed: Partial<MissionValues>) => void;
}

export function MissionFields({ values, templates, backends, supervision, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const disclosure = useRef<HTMLDivElement>(null);
  const settings = { ...useStore(missionSettings), ...values.settings };

  // `useShortcut` is off inside a dialog.
  useEffect(() => {
    const toggleSettings = (event: KeyboardEvent): void => {
      if (!SHORTCUTS.conductor.missionSettings.some((keys) => isPressed(event, keys))) return;
      event.preventDefault();
      disclosure.current?.querySelector("summary")?.click();
    };
    addEventListener("keydown", toggleSettings, true);
    return () => removeEventListener("keydown", toggleSettings, true);
  }, []);

  const change = (changed: Partial<MissionSettings>): void => {
    changeSettings(changed);
    onChange({ settings: Object.fromEntries(Object.entries(values.settings).filter(([name]) => !(name in changed))) });
  };

  const applyTemplate = (template: Schemas["Template"]): void => {
    const started = valuesFromTemplate(template);
    const previousTemplateGoal =
      templates.find(({ defaultGoal }) => values.goal.startsWith(defaultGoal))?.defaultGoal ?? "";
    onChange({ ...started, goal: started.goal + values.goal.slice(previousTemplateGoal.length) });
    disclosure.current?.closest("form")?.querySelector("textarea")?.focus();
  };

  const facts = [
    t("conductor.atOnce", { most: settings.maxParallel }),
    t(settings.supervised ? "conductor.fields.supervised" : "conductor.unattended"),
    settings.mode && t("modes.current", { mode: t(`modes.names.${settings.mode}`) }),
    settings.reviewPlan && t("conductor.fields.reviewPlan"),
    settings.limitUsd && `$${settings.limitUsd}`,
    settings.limitTokens && t("crews.tokens", { tokens: settings.limitTokens }),
  ];

  const summary = (
    <span className="min-w-0 py-1">
      <span className="mr-2 text-text">{t("conductor.settings")}</span>
      <span className="text-xs">{facts.filter(Boolean).join(" · ")}</span>
    </span>
  );

  return (
    <>
      <ProjectField value={values.projectId} onChange={(projectId) => onChange({ projectId, worktrees: false })} />
      <WorktreeCheckbox
        projectId={values.projectId}
        label={t("worktrees.eachWorker")}
        checked={!!values.worktrees}
        onChange={(worktrees) => onChange({ worktrees })}
      />
      <div className="flex flex-wrap items-center gap-2">
        {templates.map((template) => (
          <Button key={template.id} title={template.description} onClick={() => applyTemplate(template)}>
            {template.name}
          </Button>
        ))}
        {values.personas.length > 0 && (
          <Button variant="quiet" title={t("conductor.anyAgent")} onClick={() => onChange({ personas: [] })}>
            <span className="capitalize">{t("conductor.only", { names: values.personas.join(", ") })}</span>
          </Button>
        )}
      </div>
      <div ref={disclosure} className="-mx-2">
        <Disclosure summary={summary}>
          <MissionSettingsFields
            settings={settings}
            backends={backends}
            hasProject={!!values.projectId}
            onChange={change}
          />
        </Disclosure>
      </div>
      {settings.supervised && supervision(settings.backendOverride || undefined)}
    </>
  );
}
