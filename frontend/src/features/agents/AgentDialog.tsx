import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { COLOURS } from "~/components/Avatar";
import { FormDialog } from "~/components/Dialog";
import { Labelled, TextArea, TextField } from "~/components/Fields";
import { api, call, type Schemas } from "~/lib/api";
import type { Agent } from "./queries";

const MAX_NAME = 40;
const MAX_TAGS = 10;

export interface Editing {
  /** The agent to change. Without one, a new agent is made. */
  id?: string;
  /** What the fields start as. */
  from?: Agent;
}

interface Props extends Editing {
  models: string[];
  onClose: () => void;
}

export function AgentDialog({ id, from, models, onClose }: Props): ReactNode {
  const [{ t }, modelList] = [useTranslation(), useId()];
  const [opened] = useState(() => ({
    name: from && !id ? [...t("agents.copyOf", { name: from.name })].slice(0, MAX_NAME).join("") : (from?.name ?? ""),
    emoji: from?.emoji ?? "🤖",
    color: from?.color ?? "text-blue-400",
    roleLabel: from?.roleLabel ?? "",
    systemPrompt: from?.systemPrompt ?? "",
    model: from?.model ?? "",
    tags: from?.specialties.slice(0, MAX_TAGS).join(", ") ?? "",
  }));
  const save = useMutation({
    mutationFn: (field: (name: string) => string) => {
      // Of an agent that exists, only what was changed here is sent, so that another window's change stands.
      const sent = Object.entries(opened).filter(([name, before]) => !id || field(name) !== before);
      const body: Schemas["AgentFields"] = Object.fromEntries(
        sent.map(([name]) => [name, name === "tags" ? field(name).split(/[,，]/) : field(name)]),
      );
      return id
        ? call(api.PATCH("/api/agents/{id}", { params: { path: { id } }, body }))
        : call(api.POST("/api/agents", { body }));
    },
    onSuccess: onClose,
  });

  return (
    <FormDialog
      label={t(id ? "agents.edit" : "agents.new")}
      action={t("common.save")}
      busy={save.isPending}
      error={save.error}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <div className="grid grid-cols-[1fr_5rem] gap-3">
        <Labelled label={t("agents.fields.name")}>
          <TextField name="name" defaultValue={opened.name} required maxLength={MAX_NAME} autoComplete="off" />
        </Labelled>
        <Labelled label={t("agents.fields.emoji")}>
          <TextField name="emoji" defaultValue={opened.emoji} autoComplete="off" />
        </Labelled>
      </div>
      <Labelled label={t("agents.fields.role")}>
        <TextField name="roleLabel" defaultValue={opened.roleLabel} autoComplete="off" />
      </Labelled>
      <fieldset className="flex flex-wrap gap-1.5">
        <legend className="mb-1 text-muted">{t("agents.fields.colour")}</legend>
        {COLOURS.map(({ id, name, paint }) => (
          <input
            key={id}
            type="radio"
            name="color"
            value={id}
            defaultChecked={id === opened.color}
            aria-label={t(`agents.colours.${name}`)}
            title={t(`agents.colours.${name}`)}
            style={{ background: paint() }}
            className="size-6 cursor-pointer appearance-none rounded-full ring-text ring-offset-2 ring-offset-card checked:ring-2"
          />
        ))}
      </fieldset>
      <Labelled label={t("agents.fields.prompt")}>
        <TextArea name="systemPrompt" rows={8} defaultValue={opened.systemPrompt} />
      </Labelled>
      <Labelled label={t("agents.fields.model")}>
        <TextField
          name="model"
          list={modelList}
          defaultValue={opened.model}
          placeholder={t("agents.anyModel")}
          autoComplete="off"
        />
      </Labelled>
      <datalist id={modelList}>
        {models.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
      <Labelled label={t("agents.fields.tags")}>
        <TextField name="tags" defaultValue={opened.tags} autoComplete="off" />
      </Labelled>
    </FormDialog>
  );
}
