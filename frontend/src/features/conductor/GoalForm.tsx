import { Rocket01Icon, Settings02Icon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { FormError, submitting, TextArea } from "~/components/Fields";
import { api, call, type Schemas } from "~/lib/api";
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

interface Props {
  start: Start | undefined;
  starters: Schemas["Template"][];
  backends: Schemas["Backend"][];
  /** Shown while the mission is to be supervised. */
  supervision: (backend: string | undefined) => ReactNode;
  onStarted: (id: string) => void;
}

export function GoalForm({ start, starters, backends, supervision, onStarted }: Props): ReactNode {
  const [{ t }, field, [drawer, setDrawer]] = [useTranslation(), useRef<HTMLTextAreaElement>(null), useState(false)];
  const [draft, setDraft] = useState<Start>(start ?? { goal: "", personas: [], settings: {} });
  const settings = { ...useStore(missionSettings), ...draft.settings };
  const spawn = useMutation({
    mutationFn: () => {
      const { stepMinutes, limitUsd, ...rest } = settings;
      const body = {
        ...rest,
        goal: draft.goal,
        personas: draft.personas,
        stepTimeoutSeconds: stepMinutes ? Math.round(Number(stepMinutes) * 60) : undefined,
        limitUsd: limitUsd ? Number(limitUsd) : undefined,
      };
      return call(api.POST("/api/conductor-spawn", { body }));
    },
    onSuccess: ({ missionId }) => onStarted(missionId),
  });
  useShortcut(SHORTCUTS.conductor.launch, () => field.current?.form?.requestSubmit());
  useShortcut(SHORTCUTS.conductor.missionSettings, () => setDrawer(true));
  const change = (changed: Partial<MissionSettings>): void => {
    changeSettings(changed);
    setDraft({ ...draft, settings: { ...draft.settings, ...changed } });
  };
  const begin = (template: Schemas["Template"]): void => {
    const started = startOf(template);
    const opening = starters.find(({ defaultGoal }) => draft.goal.startsWith(defaultGoal))?.defaultGoal ?? "";
    setDraft({ ...started, goal: started.goal + draft.goal.slice(opening.length) });
    field.current?.focus();
  };
  const facts = [
    t("conductor.atOnce", { most: settings.maxParallel }),
    t(settings.supervised ? "conductor.fields.supervised" : "conductor.unattended"),
    settings.reviewPlan && t("conductor.fields.reviewPlan"),
    settings.limitUsd && `$${settings.limitUsd}`,
  ];
  return (
    <>
      <form
        className="grid grid-cols-1 gap-3 rounded-lg border bg-card p-4"
        onSubmit={submitting(() => spawn.isPending || spawn.mutate())}
      >
        <h2 className="font-heading font-semibold text-base">{t("conductor.ask")}</h2>
        <TextArea
          ref={field}
          aria-label={t("conductor.ask")}
          rows={4}
          required
          value={draft.goal}
          placeholder={t("conductor.placeholder")}
          onChange={({ target }) => setDraft({ ...draft, goal: target.value })}
        />
        <div className="flex flex-wrap items-center gap-2">
          {starters.map((template) => (
            <Button key={template.id} title={template.description} onClick={() => begin(template)}>
              {template.name}
            </Button>
          ))}
          {draft.personas.length > 0 && (
            <Button look="quiet" title={t("conductor.anyAgent")} onClick={() => setDraft({ ...draft, personas: [] })}>
              <span className="capitalize">{t("conductor.only", { names: draft.personas.join(", ") })}</span>
            </Button>
          )}
        </div>
        {settings.supervised && supervision(settings.backendOverride || undefined)}
        <FormError>{spawn.error?.message}</FormError>
        <div className="flex flex-wrap items-center gap-2">
          <Button look="quiet" icon={Settings02Icon} onClick={() => setDrawer(true)}>
            {t("conductor.settings")}
          </Button>
          <span className="min-w-40 flex-1 text-muted text-xs">{facts.filter(Boolean).join(" · ")}</span>
          <Button type="submit" look="primary" icon={Rocket01Icon} disabled={spawn.isPending}>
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
