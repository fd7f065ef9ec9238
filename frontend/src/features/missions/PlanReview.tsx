import { Cancel01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AnswerButton } from "~/components/domain/AnswerButton";
import { IconButton } from "~/components/ui/Button";
import { Select, submitHandler, TextArea, TextField } from "~/components/ui/Fields";
import { FormProblems, RestoredNotice } from "~/components/ui/FormNotices";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { SHORTCUTS } from "~/lib/shortcuts";

interface Props {
  mission: Schemas["Dispatch"];
  agents: Schemas["Agent"][];
}

export function PlanReview({ mission, agents }: Props): ReactNode {
  const { t } = useTranslation();

  const planned = mission.steps.map(({ id, title, prompt, dependsOn, agentId }) => ({
    id,
    title,
    prompt: prompt ?? "",
    dependsOn,
    persona: agentId ?? "",
  }));

  const form = useForm({
    draft: `plan/${mission.id}`,
    about: mission.id,
    saved: { tasks: planned },
    save: ({ values: body, headers }) =>
      call(api.POST("/api/missions/{id}/approve", { params: { path: { id: mission.id } }, headers, body })),
  });

  const { tasks } = form.values;
  const setTasks = (tasks: typeof planned): void => form.set({ tasks });
  const edit = (id: string, change: Partial<(typeof tasks)[number]>): void =>
    setTasks(tasks.map((task) => (task.id === id ? { ...task, ...change } : task)));

  // Tasks that depended on the removed task inherit its dependencies.
  const drop = ({ id, dependsOn }: (typeof tasks)[number]): void =>
    setTasks(
      tasks
        .filter((task) => task.id !== id)
        .map((task) => ({
          ...task,
          dependsOn: [...new Set(task.dependsOn.flatMap((on) => (on === id ? dependsOn : on)))],
        })),
    );

  const allowed = mission.settings?.personas ?? [];

  return (
    <form
      onSubmit={submitHandler(() => form.submit())}
      className="grid grid-cols-1 gap-3 rounded-xl border-2 border-attention p-4"
    >
      <h2 className="font-heading font-semibold text-base">{t("conductor.review")}</h2>
      <RestoredNotice form={form} />
      {tasks.map((task) => (
        <fieldset
          key={task.id}
          aria-label={task.title}
          className="grid min-w-0 grid-cols-1 gap-2 rounded-lg border bg-card p-3"
        >
          <div className="flex gap-2">
            <TextField
              aria-label={t("flow.label")}
              className="flex-1 font-medium"
              value={task.title}
              onChange={({ target }) => edit(task.id, { title: target.value })}
            />
            <Select
              aria-label={t("crews.fields.agent")}
              value={task.persona}
              onChange={({ target }) => edit(task.id, { persona: target.value })}
            >
              {agents
                .filter(({ id }) => allowed.length === 0 || allowed.includes(id))
                .map(({ id, emoji, name }) => (
                  <option key={id} value={id}>{`${emoji} ${name}`}</option>
                ))}
            </Select>
            <IconButton
              icon={Cancel01Icon}
              label={t("common.remove")}
              disabled={tasks.length === 1}
              onClick={() => drop(task)}
            />
          </div>
          <TextArea
            aria-label={t("flow.prompt")}
            required
            rows={2}
            className="field-sizing-content max-h-64"
            value={task.prompt}
            onChange={({ target }) => edit(task.id, { prompt: target.value })}
          />
          {task.dependsOn.length > 0 && (
            <p className="text-muted text-xs">
              {t("conductor.after", {
                titles: tasks
                  .filter(({ id }) => task.dependsOn.includes(id))
                  .map(({ title }) => title)
                  .join(", "),
              })}
            </p>
          )}
        </fieldset>
      ))}
      <FormProblems form={form} />
      <AnswerButton
        keys={SHORTCUTS.inbox.accept}
        type="submit"
        variant="attention"
        className="justify-self-end"
        disabled={form.busy}
      >
        {t("conductor.approve")}
      </AnswerButton>
    </form>
  );
}
