import { Rocket01Icon, Settings02Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { submitHandler, TextArea } from "~/components/ui/Fields";
import { FormProblems, RestoredNotice } from "~/components/ui/FormNotices";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useStore } from "~/lib/store";
import { type MissionValues, valuesFromTemplate } from "./missionValues";
import { SettingsDrawer } from "./SettingsDrawer";
import { changeSettings, type MissionSettings, missionSettings } from "./settings";

interface Props {
  initialValues: MissionValues | undefined;
  /** The id of the template or the mission that `initialValues` come from. */
  source?: string;
  templates: Schemas["Template"][];
  backends: Schemas["Backend"][];
  /** Shown while the mission is to be supervised. */
  supervision: (backend: string | undefined) => ReactNode;
  onStarted: (id: string) => void;
}

export function GoalForm({ initialValues, source, templates, backends, supervision, onStarted }: Props): ReactNode {
  const { t } = useTranslation();
  const field = useRef<HTMLTextAreaElement>(null);
  const [isDrawerOpen, setDrawerOpen] = useState(false);
  const defaults = useStore(missionSettings);

  const form = useForm({
    draft: `mission/new/${source ?? ""}`,
    about: source,
    saved: initialValues ?? { goal: "", personas: [], settings: {} },
    save: ({ values: { goal, personas, settings }, headers }) => {
      const { stepMinutes, limitUsd, limitTokens, mode, ...rest } = { ...defaults, ...settings };
      const body = {
        ...rest,
        goal,
        personas,
        mode: mode || undefined,
        stepTimeoutSeconds: stepMinutes ? Math.round(Number(stepMinutes) * 60) : undefined,
        limitUsd: limitUsd ? Number(limitUsd) : undefined,
        limitTokens: limitTokens ? Math.round(Number(limitTokens)) : undefined,
      };
      return call(api.POST("/api/conductor-spawn", { headers, body }));
    },
    onSaved: (started) => {
      if (started) onStarted(started.missionId);
    },
  });

  const draft: MissionValues = form.values;
  const settings = { ...defaults, ...draft.settings };
  useShortcut(SHORTCUTS.conductor.launch, () => field.current?.form?.requestSubmit());
  useShortcut(SHORTCUTS.conductor.missionSettings, () => setDrawerOpen(true));

  const change = (changed: Partial<MissionSettings>): void => {
    changeSettings(changed);
    form.set({ settings: Object.fromEntries(Object.entries(draft.settings).filter(([name]) => !(name in changed))) });
  };

  const applyTemplate = (template: Schemas["Template"]): void => {
    const started = valuesFromTemplate(template);
    const previousTemplateGoal =
      templates.find(({ defaultGoal }) => draft.goal.startsWith(defaultGoal))?.defaultGoal ?? "";
    form.set({ ...started, goal: started.goal + draft.goal.slice(previousTemplateGoal.length) });
    field.current?.focus();
  };

  const facts = [
    t("conductor.atOnce", { most: settings.maxParallel }),
    t(settings.supervised ? "conductor.fields.supervised" : "conductor.unattended"),
    settings.mode && t("modes.current", { mode: t(`modes.names.${settings.mode}`) }),
    settings.reviewPlan && t("conductor.fields.reviewPlan"),
    settings.limitUsd && `$${settings.limitUsd}`,
    settings.limitTokens && t("crews.tokens", { tokens: settings.limitTokens }),
  ];

  return (
    <>
      <form
        className="grid grid-cols-1 gap-3 rounded-lg border bg-card p-4"
        onSubmit={submitHandler(() => form.submit())}
      >
        <h2 className="font-heading font-semibold text-base">{t("conductor.ask")}</h2>
        <RestoredNotice form={form} />
        <TextArea
          ref={field}
          aria-label={t("conductor.ask")}
          rows={4}
          required
          placeholder={t("conductor.placeholder")}
          {...form.bind("goal")}
        />
        <div className="flex flex-wrap items-center gap-2">
          {templates.map((template) => (
            <Button key={template.id} title={template.description} onClick={() => applyTemplate(template)}>
              {template.name}
            </Button>
          ))}
          {draft.personas.length > 0 && (
            <Button variant="quiet" title={t("conductor.anyAgent")} onClick={() => form.set({ personas: [] })}>
              <span className="capitalize">{t("conductor.only", { names: draft.personas.join(", ") })}</span>
            </Button>
          )}
        </div>
        {settings.supervised && supervision(settings.backendOverride || undefined)}
        <FormProblems form={form} />
        <div className="flex flex-wrap items-center gap-2">
          <Button variant="quiet" icon={Settings02Icon} onClick={() => setDrawerOpen(true)}>
            {t("conductor.settings")}
          </Button>
          <span className="min-w-40 flex-1 text-muted text-xs">{facts.filter(Boolean).join(" · ")}</span>
          <Button type="submit" variant="primary" icon={Rocket01Icon} disabled={form.busy}>
            {t("conductor.launch")}
          </Button>
        </div>
      </form>
      {isDrawerOpen && (
        <SettingsDrawer
          settings={settings}
          backends={backends}
          onChange={change}
          onClose={() => setDrawerOpen(false)}
        />
      )}
    </>
  );
}
