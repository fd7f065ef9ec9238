import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { describeMode, ModeSelect } from "~/components/domain/ModeSelect";
import { AVATAR_COLOURS } from "~/components/ui/Avatar";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import type { Mode } from "~/lib/modes";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import type { Agent } from "./queries";

const MAX_NAME = 40;
const MAX_TAGS = 10;

export interface Editing {
  /** The agent to change. Without one, a new agent is made. */
  id?: string;
  /** What the fields start as. */
  from?: MaybeDeleted<Agent>;
}

interface Props extends Editing {
  models: string[];
  onClose: () => void;
}

const LABELS = {
  name: "name",
  emoji: "emoji",
  color: "colour",
  roleLabel: "role",
  systemPrompt: "prompt",
  model: "model",
  tags: "tags",
} as const;

type Values = Record<keyof typeof LABELS, string> & { mode: Mode | null };

function fieldsOf({ tags, ...rest }: Partial<Values>): Schemas["AgentFields"] {
  return { ...rest, tags: tags?.split(/[,，]/) };
}

function updateAgent({ id, version }: Agent, { changes, headers }: SaveRequest<Values>): Promise<Schemas["OneAgent"]> {
  const body = { ...fieldsOf(changes), version };
  return call(api.PATCH("/api/agents/{id}", { params: { path: { id } }, headers, body }));
}

function createAgent({ values, headers }: SaveRequest<Values>): Promise<Schemas["OneAgent"]> {
  return call(api.POST("/api/agents", { headers, body: fieldsOf(values) }));
}

export function AgentDialog({ id, from, models, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const modelList = useId();
  const agent = id ? from : undefined;
  const colour = AVATAR_COLOURS.find(({ id }) => id === from?.color);

  const form = useForm({
    draft: `agent/${id ?? `new/${from?.id ?? ""}`}`,
    saved: {
      name: from && !id ? [...t("agents.copyOf", { name: from.name })].slice(0, MAX_NAME).join("") : (from?.name ?? ""),
      emoji: from?.emoji ?? "🤖",
      color: from?.color ?? "text-blue-400",
      roleLabel: from?.roleLabel ?? "",
      systemPrompt: from?.systemPrompt ?? "",
      model: from?.model ?? "",
      mode: from?.mode ?? null,
      tags: from?.specialties.slice(0, MAX_TAGS).join(", ") ?? "",
    },
    version: agent?.version,
    isGone: agent?.isGone,
    save: (attempt) => (agent ? updateAgent(agent, attempt) : createAgent(attempt)),
    saveAsNew: createAgent,
    amend: (created, attempt) => updateAgent(created.agent, attempt),
    onSaved: onClose,
    describe: (field) =>
      field === "mode"
        ? describeMode(from?.mode)
        : {
            label: t(`agents.fields.${LABELS[field]}`),
            text: field === "color" && colour ? t(`agents.colours.${colour.name}`) : undefined,
          },
  });

  return (
    <FormDialog label={t(id ? "agents.edit" : "agents.new")} action={t("common.save")} form={form} onClose={onClose}>
      <div className="grid grid-cols-[1fr_5rem] gap-3">
        <Labelled label={t("agents.fields.name")}>
          <TextField required autoComplete="off" {...form.bind("name")} />
        </Labelled>
        <Labelled label={t("agents.fields.emoji")}>
          <TextField {...form.bind("emoji")} autoComplete="off" />
        </Labelled>
      </div>
      <Labelled label={t("agents.fields.role")}>
        <TextField {...form.bind("roleLabel")} autoComplete="off" />
      </Labelled>
      <fieldset className="flex flex-wrap gap-1.5">
        <legend className="mb-1 text-muted">{t("agents.fields.colour")}</legend>
        {AVATAR_COLOURS.map(({ id, name, paint }) => (
          <input
            key={id}
            type="radio"
            name="color"
            value={id}
            checked={id === form.values.color}
            onChange={() => form.set({ color: id })}
            aria-label={t(`agents.colours.${name}`)}
            title={t(`agents.colours.${name}`)}
            style={{ background: paint() }}
            className="size-6 cursor-pointer appearance-none rounded-full ring-text ring-offset-2 ring-offset-card checked:ring-2"
          />
        ))}
      </fieldset>
      <Labelled label={t("agents.fields.prompt")}>
        <TextArea rows={8} {...form.bind("systemPrompt")} />
      </Labelled>
      <Labelled label={t("agents.fields.model")}>
        <TextField list={modelList} {...form.bind("model")} placeholder={t("agents.anyModel")} autoComplete="off" />
      </Labelled>
      <datalist id={modelList}>
        {models.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
      <ModeSelect value={form.values.mode} onChange={(mode) => form.set({ mode })} />
      <Labelled label={t("agents.fields.tags")}>
        <TextField {...form.bind("tags")} autoComplete="off" />
      </Labelled>
    </FormDialog>
  );
}
