import { Add01Icon, Cancel01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ModelSelect } from "~/components/domain/ModelSelect";
import { Button, IconButton } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { editsSaved } from "./saveField";

const MIN_CANDIDATES = 2;
const MAX_CANDIDATES = 4;

interface Candidate {
  key: number;
  agentId: string;
  model: string;
}

interface Props {
  taskId: string;
  /** The card's own agent comes first. */
  agents: Schemas["Agent"][];
  models: string[];
  onClose: () => void;
}

/** Runs a card with several agents or models at once. */
export function TrialDialog({ taskId: id, agents, models, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const suggested = (key: number): Candidate => ({ key, agentId: (agents[key] ?? agents[0])?.id ?? "", model: "" });
  const form = useForm({
    draft: `trial/${id}`,
    about: id,
    saved: { candidates: [suggested(0), suggested(1)] },
    save: async ({ values, headers }) => {
      await editsSaved(id);
      const body = { candidates: values.candidates.map(({ agentId, model }) => ({ agentId, model })) };
      return call(api.POST("/api/tasks/{id}/attempts", { params: { path: { id } }, headers, body }));
    },
    onSaved: onClose,
  });
  const { candidates } = form.values;
  const change = (key: number, part: Partial<Candidate>): void =>
    form.set({ candidates: candidates.map((one) => (one.key === key ? { ...one, ...part } : one)) });
  const add = (): void =>
    form.set({ candidates: [...candidates, suggested(Math.max(...candidates.map(({ key }) => key)) + 1)] });

  return (
    <FormDialog label={t("attempts.try")} action={t("work.submit")} form={form} onClose={onClose}>
      <p className="text-muted">{t("attempts.lead")}</p>
      {candidates.map(({ key, agentId, model }, index) => (
        <div key={key} className="grid grid-cols-[minmax(0,1fr)_minmax(0,1fr)_auto] items-end gap-2">
          <Labelled label={t("attempts.agent", { number: index + 1 })}>
            <Select value={agentId} onChange={({ target }) => change(key, { agentId: target.value })}>
              {agents.map(({ id, emoji, name }) => (
                <option key={id} value={id}>{`${emoji} ${name}`}</option>
              ))}
            </Select>
          </Labelled>
          <Labelled label={t("attempts.model", { number: index + 1 })}>
            <ModelSelect value={model} models={models} onChange={(model) => change(key, { model })} />
          </Labelled>
          <IconButton
            icon={Cancel01Icon}
            label={t("attempts.remove", { number: index + 1 })}
            disabled={candidates.length <= MIN_CANDIDATES}
            onClick={() => form.set({ candidates: candidates.filter((other) => other.key !== key) })}
          />
        </div>
      ))}
      <Button
        icon={Add01Icon}
        className="justify-self-start"
        disabled={candidates.length >= MAX_CANDIDATES}
        onClick={add}
      >
        {t("attempts.add")}
      </Button>
    </FormDialog>
  );
}
