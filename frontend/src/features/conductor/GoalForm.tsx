import { Rocket01Icon, Settings02Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { submitting, TextArea } from "~/components/Fields";
import { FormProblems, RestoredNotice } from "~/components/FormNotices";
import { api, call, type Schemas } from "~/lib/api";
import { useForm } from "~/lib/form";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { useStore } from "~/lib/store";
import { SettingsDrawer } from "./SettingsDrawer";
import { changeSettings, type MissionSettings, missionSettings } from "./settings";

/** What a template or an earlier mission puts in the form, for this mission alone. */
export interface Start {
  goal: string;
  personas: string[];
  settings: Partial<MissionSettings>;
}

export function startOf({ defaultGoal, defaultMembers, conductorConfig }: Schemas["Template"]): Start {
  const { maxParallel, supervised } = conductorConfig ?? {};
  // A template can ask for supervision, and never takes it away.
  const settings = { ...(maxParallel && { maxParallel }), ...(supervised && { supervised }) };
  return { goal: defaultGoal, personas: defaultMembers.map(({ persona }) => persona), settings };
}

/** With all of its settings, and its budget as that is now. */
export function similarTo(
  mission: Schemas["Dispatch"],
  agents: Schemas["Agent"][],
  budgets: Schemas["Budget"][],
): Start {
  const { id, goal, settings, maxParallel, stepTimeoutSeconds } = mission;
  const least = (limit: "limitUsd" | "limitTokens"): string => {
    const limits = budgets.flatMap((budget) => (budget.scopeId === id ? (budget[limit] ?? []) : []));
    return limits.length > 0 ? String(Math.min(...limits)) : "";
  };
  return {
    goal,
    personas: agents.filter(({ id }) => settings?.personas.includes(id)).map(({ name }) => name),
    settings: {
      backendOverride: settings?.backend ?? "",
      orchestratorModel: settings?.orchestratorModel ?? "",
      workerModel: settings?.workerModel ?? "",
      projectsDir: settings?.projectsDir ?? "",
      supervised: !!settings?.supervised,
      reviewPlan: !!settings?.reviewPlan,
      maxParallel,
      stepMinutes: String(stepTimeoutSeconds / 60),
      limitUsd: least("limitUsd"),
      limitTokens: least("limitTokens"),
    },
  };
}

interface Props {
  start: Start | undefined;
  /** The id of the template or the mission that `start` is from. */
  source?: string;
  starters: Schemas["Template"][];
  backends: Schemas["Backend"][];
  /** Shown while the mission is to be supervised. */
  supervision: (backend: string | undefined) => ReactNode;
  onStarted: (id: string) => void;
}

export function GoalForm({ start, source, starters, backends, supervision, onStarted }: Props): ReactNode {
  const [{ t }, field, [drawer, setDrawer]] = [useTranslation(), useRef<HTMLTextAreaElement>(null), useState(false)];
  const usual = useStore(missionSettings);
  const form = useForm({
    draft: `mission/new/${source ?? ""}`,
    about: source,
    saved: start ?? { goal: "", personas: [], settings: {} },
    save: ({ values: { goal, personas, settings }, headers }) => {
      const { stepMinutes, limitUsd, limitTokens, ...rest } = { ...usual, ...settings };
      const body = {
        ...rest,
        goal,
        personas,
        stepTimeoutSeconds: stepMinutes ? Math.round(Number(stepMinutes) * 60) : undefined,
        limitUsd: limitUsd ? Number(limitUsd) : undefined,
        limitTokens: limitTokens ? Math.round(Number(limitTokens)) : undefined,
      };
      return call(api.POST("/api/conductor-spawn", { headers, body }));
    },
    onSaved: (started) => started && onStarted(started.missionId),
  });
  const draft: Start = form.values;
  const settings = { ...usual, ...draft.settings };
  useShortcut(SHORTCUTS.conductor.launch, () => field.current?.form?.requestSubmit());
  useShortcut(SHORTCUTS.conductor.missionSettings, () => setDrawer(true));
  const change = (changed: Partial<MissionSettings>): void => {
    changeSettings(changed);
    form.set({ settings: Object.fromEntries(Object.entries(draft.settings).filter(([name]) => !(name in changed))) });
  };
  const begin = (template: Schemas["Template"]): void => {
    const started = startOf(template);
    const opening = starters.find(({ defaultGoal }) => draft.goal.startsWith(defaultGoal))?.defaultGoal ?? "";
    form.set({ ...started, goal: started.goal + draft.goal.slice(opening.length) });
    field.current?.focus();
  };
  const facts = [
    t("conductor.atOnce", { most: settings.maxParallel }),
    t(settings.supervised ? "conductor.fields.supervised" : "conductor.unattended"),
    settings.reviewPlan && t("conductor.fields.reviewPlan"),
    settings.limitUsd && `$${settings.limitUsd}`,
    settings.limitTokens && t("crews.tokens", { tokens: settings.limitTokens }),
  ];
  return (
    <>
      <form className="grid grid-cols-1 gap-3 rounded-lg border bg-card p-4" onSubmit={submitting(() => form.submit())}>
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
          {starters.map((template) => (
            <Button key={template.id} title={template.description} onClick={() => begin(template)}>
              {template.name}
            </Button>
          ))}
          {draft.personas.length > 0 && (
            <Button look="quiet" title={t("conductor.anyAgent")} onClick={() => form.set({ personas: [] })}>
              <span className="capitalize">{t("conductor.only", { names: draft.personas.join(", ") })}</span>
            </Button>
          )}
        </div>
        {settings.supervised && supervision(settings.backendOverride || undefined)}
        <FormProblems form={form} />
        <div className="flex flex-wrap items-center gap-2">
          <Button look="quiet" icon={Settings02Icon} onClick={() => setDrawer(true)}>
            {t("conductor.settings")}
          </Button>
          <span className="min-w-40 flex-1 text-muted text-xs">{facts.filter(Boolean).join(" · ")}</span>
          <Button type="submit" look="primary" icon={Rocket01Icon} disabled={form.busy}>
            {t("conductor.launch")}
          </Button>
        </div>
      </form>
      {drawer && (
        <SettingsDrawer settings={settings} backends={backends} onChange={change} onClose={() => setDrawer(false)} />
      )}
    </>
  );
}
